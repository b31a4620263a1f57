package main

import "github.com/spf13/cobra"

func authorCommands() []*cobra.Command { return nil }
