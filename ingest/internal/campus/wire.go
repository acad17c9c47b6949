package campus

import (
	"net"
	"net/netip"

	"github.com/google/gopacket"
	"github.com/google/gopacket/layers"

	"github.com/flowhall/flowhall/ingest/internal/packet"
)

type protocol = layers.IPProtocol

const (
	tcp = layers.IPProtocolTCP
	udp = layers.IPProtocolUDP
)

// A wire writes the frames that a mirror of the link between two routers would
// show. Checksums and sequence numbers are zero.
type wire struct {
	emit     func(frame []byte, wireLength, copies int)
	buffer   gopacket.SerializeBuffer
	ethernet layers.Ethernet
	ipv4     layers.IPv4
	ipv6     layers.IPv6
	tcp      layers.TCP
	udp      layers.UDP
}

func newWire() wire {
	return wire{
		buffer:   gopacket.NewSerializeBuffer(),
		ethernet: layers.Ethernet{SrcMAC: net.HardwareAddr{2, 0, 0, 0, 0, 1}, DstMAC: net.HardwareAddr{2, 0, 0, 0, 0, 2}},
	}
}

// frame returns a packet's headers, valid until the next call, and its length
// on the wire.
func (w *wire) frame(kind protocol, src, dst netip.AddrPort, flags uint8, payload int) (headers []byte, length int) {
	const ethernetSize, minimumFrame, ipv4Size, ipv6Size, tcpSize, udpSize = 14, 60, 20, 40, 20, 8
	var network, transport gopacket.SerializableLayer
	if kind == tcp {
		length, transport = tcpSize+payload, &w.tcp
		w.tcp = layers.TCP{
			SrcPort: layers.TCPPort(src.Port()), DstPort: layers.TCPPort(dst.Port()), DataOffset: tcpSize / 4, Window: 64240,
			FIN: flags&packet.FIN != 0, SYN: flags&packet.SYN != 0, RST: flags&packet.RST != 0,
			PSH: flags&packet.PSH != 0, ACK: flags&packet.ACK != 0,
		}
	} else {
		length, transport = udpSize+payload, &w.udp
		w.udp = layers.UDP{SrcPort: layers.UDPPort(src.Port()), DstPort: layers.UDPPort(dst.Port()), Length: uint16(length)}
	}
	from, to := src.Addr().AsSlice(), dst.Addr().AsSlice()
	if src.Addr().Is4() {
		length += ipv4Size
		w.ipv4 = layers.IPv4{Version: 4, IHL: ipv4Size / 4, Length: uint16(length), TTL: 64, Protocol: kind, SrcIP: from, DstIP: to}
		w.ethernet.EthernetType, network = layers.EthernetTypeIPv4, &w.ipv4
	} else {
		w.ipv6 = layers.IPv6{Version: 6, Length: uint16(length), HopLimit: 64, NextHeader: kind, SrcIP: from, DstIP: to}
		length += ipv6Size
		w.ethernet.EthernetType, network = layers.EthernetTypeIPv6, &w.ipv6
	}
	if err := gopacket.SerializeLayers(w.buffer, gopacket.SerializeOptions{}, &w.ethernet, network, transport); err != nil {
		panic("campus: a session's ends are of different IP versions: " + err.Error())
	}
	return w.buffer.Bytes(), max(ethernetSize+length, minimumFrame)
}
