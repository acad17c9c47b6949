package hierarchy

// heatHalfLife is the number of seconds in which heat halves.
const heatHalfLife = 16

// A warmth is what ranks a node for rooms and for eviction. It lies beside the
// nodes, so that ranking a whole table reads an eighth of the memory.
type warmth struct {
	heat  uint64 // bytes that fade; a parent's is never below its child's
	epoch uint32 // the half-life in which the node was last seen
	local bool   // the node's scope is
}

func epochOf(second int64) uint32 { return uint32(uint64(second) / heatHalfLife) }

func (w *warmth) at(now int64) uint64 { return w.heat >> (epochOf(now) - w.epoch) }

func (w *warmth) add(bytes uint64, now int64) { w.heat, w.epoch = w.at(now)+bytes, epochOf(now) }
