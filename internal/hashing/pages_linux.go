package hashing

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// Large is make([]T, 0, room) for a table that is read at random. It asks Linux
// for huge pages, which spare most of those reads a walk of the page tables.
func Large[T any](room int) []T {
	table := make([]T, 0, room)
	if size := room * int(unsafe.Sizeof(*new(T))); size >= hugePage {
		memory := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(table))), size)
		_ = unix.Madvise(memory[:size&^(os.Getpagesize()-1)], unix.MADV_HUGEPAGE) // it is only advice
	}
	return table
}
