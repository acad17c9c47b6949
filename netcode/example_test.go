package netcode_test

import (
	"context"
	"fmt"
	"time"

	"github.com/flowhall/flowhall/gamestate/view"
	"github.com/flowhall/flowhall/netcode"
)

// This enters a subnet's room, and prints its traffic and its hosts.
func Example() {
	// In a program, this is the address that flowhall prints, with its token.
	address, stop := startServer()
	defer stop()

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := netcode.Dial(ctx, address, "", netcode.Automatic)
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

	// A command's reply comes after the changes that it made.
	if err := client.Do(ctx, view.Command{Action: view.Enter, Room: "subnet/10.1.0.0/24"}); err != nil {
		fmt.Println(err)
		return
	}
	summary := client.State().Summary
	fmt.Printf("%s has %d hosts and %d bytes\n", summary.Title, summary.Members, summary.Total.Bytes)

	// Objects follow in snapshots, and a label only once the client looks at its slot.
	slots := []view.Slot{0, 1}[:min(summary.Members, 2)]
	err = client.Look(view.Input{Rows: slots})
	for _, slot := range slots {
		if err == nil {
			err = client.Wait(ctx, func(s *netcode.State) bool { return s.Labels[s.Entities[slot].Label].ID != 0 })
		}
		if err != nil {
			fmt.Println(err)
			return
		}
		state := client.State()
		host := state.Entities[slot]
		fmt.Printf("%s: %.0f bytes\n", state.Labels[host.Label].Title, host.Bytes.Value())
	}
	// Output:
	// 10.1.0.0/24 has 2 hosts and 2000 bytes
	// 10.1.0.20: 1500 bytes
	// 10.1.0.21: 500 bytes
}
