package main

import "github.com/spf13/cobra"

func alertsCommand() *cobra.Command { return &cobra.Command{Use: "alerts"} }
