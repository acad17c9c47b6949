// Package incidents keeps what a team writes down about an incident.
package incidents

// A Store is the incidents of a data folder.
type Store struct{}
