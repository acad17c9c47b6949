package netcode_test

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/flowhall/flowhall/gamestate/view"
	"github.com/flowhall/flowhall/netcode"
)

// This enters a subnet's room on a server that runs on this machine, and prints its traffic.
func Example() {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	conn, err := netcode.Dial(ctx, "http://127.0.0.1:7470/", os.Getenv("FLOWHALL_TOKEN"), netcode.Automatic)
	if err != nil {
		fmt.Println(err)
		return
	}
	client, err := netcode.Join(ctx, conn)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer client.Close()

	const room = "subnet/10.0.0.0/24"
	if err := client.Do(ctx, view.Command{Action: view.Enter, Room: room}); err != nil {
		fmt.Println(err)
		return
	}
	if err := client.Wait(ctx, func(s *netcode.State) bool { return s.Summary != nil && s.Summary.Ref == room }); err != nil {
		fmt.Println(err)
		return
	}
	summary := client.State().Summary
	fmt.Printf("%s has %d hosts and %d bytes\n", summary.Title, summary.Members, summary.Total.Bytes)
}
