package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"time"

	"github.com/google/gopacket"
	"github.com/google/gopacket/layers"
	"github.com/google/gopacket/pcapgo"
)

const snapLength = 128

// The TCP flags.
const fin, syn, psh, ack = 0x01, 0x02, 0x08, 0x10

// totals are what a workload holds.
type totals struct {
	counts
	// Of the campus only.
	Top  []talker `json:"top,omitempty"`
	Rare talker   `json:"rare,omitzero"`
}

// counts have the names of a report.
type counts struct {
	Packets int `json:"packets"`
	Bytes   int `json:"bytes"`
	Hosts   int `json:"hosts"`
	Flows   int `json:"flows"`
}

// A tuple identifies a flow. Side 0 is the client.
type tuple struct {
	addr     [2]netip.Addr
	port     [2]uint16
	protocol layers.IPProtocol
}

// A generator writes frames and keeps their totals.
type generator struct {
	totals
	rng    *rand.Rand
	out    *pcapgo.Writer
	buffer gopacket.SerializeBuffer
	err    error // the first
}

func writeWorkload(path, name string, packets, seconds int) (totals, error) {
	workload := map[string]func(*generator, int, time.Duration){"campus": (*generator).campus, "flood": (*generator).flood}[name]
	if workload == nil {
		return totals{}, fmt.Errorf("a workload is campus or flood, not %q", name)
	}
	file, err := os.Create(path)
	if err != nil {
		return totals{}, err
	}
	buffered := bufio.NewWriterSize(file, 1<<20)
	g := generator{rng: rand.New(rand.NewPCG(1, 0)), out: pcapgo.NewWriter(buffered), buffer: gopacket.NewSerializeBuffer()}
	g.err = g.out.WriteFileHeader(snapLength, layers.LinkTypeEthernet)
	workload(&g, packets, time.Duration(seconds)*time.Second)
	return g.totals, errors.Join(g.err, buffered.Flush(), file.Close())
}

var (
	epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	mac   = []byte{2, 0, 0, 0, 0, 1}
	zeros = make(gopacket.Payload, 1500)
)

// write appends one frame of a flow, sent by side.
func (g *generator) write(at time.Duration, t *tuple, side int, flags byte, payload int) {
	if g.err != nil {
		return
	}
	src, dst := t.addr[side].AsSlice(), t.addr[1-side].AsSlice()
	link := &layers.Ethernet{SrcMAC: mac, DstMAC: mac, EthernetType: layers.EthernetTypeIPv4}
	var network, transport gopacket.SerializableLayer
	if t.addr[0].Is4() {
		network = &layers.IPv4{Version: 4, TTL: 64, Protocol: t.protocol, SrcIP: src, DstIP: dst}
	} else {
		link.EthernetType = layers.EthernetTypeIPv6
		network = &layers.IPv6{Version: 6, HopLimit: 64, NextHeader: t.protocol, SrcIP: src, DstIP: dst}
	}
	if t.protocol == layers.IPProtocolUDP {
		transport = &layers.UDP{SrcPort: layers.UDPPort(t.port[side]), DstPort: layers.UDPPort(t.port[1-side])}
	} else {
		transport = &layers.TCP{
			SrcPort: layers.TCPPort(t.port[side]), DstPort: layers.TCPPort(t.port[1-side]),
			FIN: flags&fin != 0, SYN: flags&syn != 0, PSH: flags&psh != 0, ACK: flags&ack != 0,
		}
	}
	if g.err = gopacket.SerializeLayers(g.buffer, gopacket.SerializeOptions{FixLengths: true}, link, network, transport, zeros[:payload]); g.err != nil {
		return
	}
	frame := g.buffer.Bytes()
	info := gopacket.CaptureInfo{Timestamp: epoch.Add(at), CaptureLength: min(len(frame), snapLength), Length: len(frame)}
	g.err = g.out.WritePacket(info, frame[:info.CaptureLength])
	g.Packets++
	g.Bytes += len(frame)
}
