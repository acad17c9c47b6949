package wire

import (
	"fmt"

	"github.com/flowhall/flowhall/gamestate/view"
)

const walkingFlag, pointingFlag = 1, 2

// An Input acknowledges snapshots and says what the client looks at.
type Input struct {
	Sequence uint32
	Ack      Ack
	view.Input
}

// An Ack names the newest snapshot that a client applied. Bit i of Earlier says
// that it applied Newest-1-i too.
type Ack struct {
	Newest, Earlier uint32
}

// Covers reports whether the Ack says that the snapshot was applied.
func (a Ack) Covers(sequence uint32) bool {
	return sequence == a.Newest || sequence < a.Newest && a.Earlier>>(a.Newest-sequence-1)&1 != 0
}

// With returns the Ack after a newer snapshot was applied.
func (a Ack) With(sequence uint32) Ack {
	if a.Newest == 0 {
		return Ack{Newest: sequence}
	}
	return Ack{Newest: sequence, Earlier: (a.Earlier<<1 | 1) << (sequence - a.Newest - 1)}
}

// Append appends the message to b, with the first view.MaxRows rows.
func (in *Input) Append(b []byte) []byte {
	var flags byte
	if in.Walking {
		flags = walkingFlag
	}
	if in.Pointing {
		flags |= pointingFlag
	}
	b = append(b, byte(TypeInput))
	b = le.AppendUint32(b, in.Sequence)
	b = le.AppendUint32(b, in.Ack.Newest)
	b = le.AppendUint32(b, in.Ack.Earlier)
	b = le.AppendUint16(b, in.Visit)
	b = append(b, flags)
	b = appendPoint(b, in.Body)
	b = le.AppendUint16(b, uint16(in.Heading))
	b = appendPoint(b, in.Camera.Eye)
	b = le.AppendUint16(b, uint16(in.Camera.Yaw))
	b = le.AppendUint16(b, uint16(in.Camera.Pitch))
	b = append(b, in.Camera.FieldOfView)
	b = le.AppendUint16(b, in.Camera.Aspect)
	rows := in.Rows[:min(len(in.Rows), view.MaxRows)]
	b = append(b, byte(len(rows)))
	for _, slot := range rows {
		b = le.AppendUint16(b, uint16(slot))
	}
	if in.Pointing {
		b = appendPoint(b, in.Pointer)
	}
	return b
}

// ParseInput decodes an Input.
func ParseInput(message []byte) (Input, error) {
	r := newReader(message, TypeInput)
	in := Input{Sequence: r.u32(), Ack: Ack{Newest: r.u32(), Earlier: r.u32()}, Input: view.Input{Visit: r.u16()}}
	flags := r.Byte()
	in.Walking, in.Pointing = flags&walkingFlag != 0, flags&pointingFlag != 0
	in.Body, in.Heading = r.point(), view.Angle(r.u16())
	in.Camera = view.Camera{Eye: r.point(), Yaw: view.Angle(r.u16()), Pitch: int16(r.u16()), FieldOfView: r.Byte(), Aspect: r.u16()}
	rows := r.Byte()
	if rows > view.MaxRows {
		r.fail(fmt.Errorf("it names %d rows, and the limit is %d", rows, view.MaxRows))
	}
	for range rows {
		in.Rows = append(in.Rows, view.Slot(r.u16()))
	}
	if in.Pointing {
		in.Pointer = r.point()
	}
	return in, r.finish("input")
}
