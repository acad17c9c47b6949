// Package accounts keeps who may sign in.
package accounts

// A Store is the users of a data folder.
type Store struct{}
