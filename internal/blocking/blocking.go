// Package blocking makes a firewall follow the blocks that people agree on.
package blocking

// A Service carries out blocks.
type Service struct{}
