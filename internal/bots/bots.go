// Package bots puts load on a server with clients that roam as people do.
package bots

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/flowhall/flowhall/internal/safetext"
	"github.com/flowhall/flowhall/netcode"
)

// Limits on a run.
const (
	MaxClients  = 2048
	MaxDuration = 24 * time.Hour
)

const (
	// maxJoining connect at once, so that handshakes do not time out in a crowd.
	maxJoining  = 16
	joinTimeout = 20 * time.Second
)

// Options say where and how long to roam.
type Options struct {
	netcode.Dialer
	URL, Token string
	Transport  netcode.Transport
	Clients    int
	Duration   time.Duration
}

// A Result sums what all clients received.
type Result struct {
	Clients         int     `json:"clients"` // that joined
	Snapshots       int     `json:"snapshots"`
	Bytes           int     `json:"bytes"`
	ClientByteRate  float64 `json:"bytes_per_client_second"`
	MissedSnapshots int     `json:"missed_snapshots"`
	LongestGap      float64 `json:"longest_gap"` // in seconds, between two snapshots
	RoomChanges     int     `json:"room_changes"`
	Refusals        int     `json:"refusals"` // of a room, or of joining
}

// Run lets the clients roam until their time is up or ctx ends. The error is the
// first of any client; the Result still counts the others.
func Run(ctx context.Context, o Options) (Result, error) {
	var (
		mu       sync.Mutex
		result   Result
		firstErr error
		roamed   time.Duration
		all      sync.WaitGroup
	)
	joining := make(chan struct{}, maxJoining)
	for number := range o.Clients {
		joining <- struct{}{}
		all.Go(func() {
			client, err := join(ctx, o)
			<-joining
			var b bot
			start := time.Now()
			if err == nil {
				b = newBot(client, uint64(number))
				err = b.roam(ctx, o.Duration)
				client.Close()
			}
			mu.Lock()
			defer mu.Unlock()
			if client != nil {
				result.add(&b)
				roamed += time.Since(start)
			} else if errors.As(err, new(netcode.Refusal)) && number > 0 {
				result.Refusals++
				return
			}
			firstErr = cmp.Or(firstErr, err)
		})
	}
	all.Wait()
	if result.Clients > 0 {
		result.ClientByteRate = float64(result.Bytes) / max(roamed.Seconds(), 1e-3)
	}
	return result, firstErr
}

func join(ctx context.Context, o Options) (*netcode.Client, error) {
	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	conn, err := o.Dial(ctx, o.URL, o.Token, o.Transport)
	if err != nil {
		return nil, err
	}
	return netcode.Join(ctx, conn)
}

func (r *Result) add(b *bot) {
	stats := b.client.State().Stats
	r.Clients++
	r.Snapshots += stats.Snapshots
	r.Bytes += stats.Bytes
	r.MissedSnapshots += stats.Missed
	r.LongestGap = max(r.LongestGap, stats.LongestGap.Seconds())
	r.RoomChanges += b.roomChanges
	r.Refusals += b.refusals
}

// Write prints the Result as a table or as JSON.
func (r *Result) Write(w io.Writer, asJSON bool) error {
	if asJSON {
		return safetext.WriteJSON(w, r, "  ")
	}
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "Clients\t%d\n", r.Clients)
	fmt.Fprintf(out, "Bytes\t%d, or %.0f a second for each client\n", r.Bytes, r.ClientByteRate)
	fmt.Fprintf(out, "Snapshots\t%d, and %d missed; the longest gap was %.2f s\n", r.Snapshots, r.MissedSnapshots, r.LongestGap)
	fmt.Fprintf(out, "Room changes\t%d\n", r.RoomChanges)
	fmt.Fprintf(out, "Refusals\t%d\n", r.Refusals)
	return out.Flush()
}
