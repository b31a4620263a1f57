package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/hubd/internal/hub"
)

func accessFlags(*pflag.FlagSet, *hub.ServeConfig) {}

func hostCommands() []*cobra.Command { return nil }
