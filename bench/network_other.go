//go:build !linux

package main

func inNewNetwork(func() error) error { return lack("only Linux captures on an interface") }
