package main

import "github.com/spf13/cobra"

func userCommand() *cobra.Command { return &cobra.Command{Use: "user"} }
