package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/hubd/internal/hub"
)

func publishingFlags(*pflag.FlagSet, *hub.Config) {}

func sourceCommand() *cobra.Command { return &cobra.Command{Use: "source"} }
