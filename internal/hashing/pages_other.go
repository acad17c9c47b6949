//go:build !linux

package hashing

// Large is make([]T, 0, room) for a table that is read at random.
func Large[T any](room int) []T { return make([]T, 0, room) }
