package main

import (
	"github.com/spf13/cobra"

	"example.com/hubd/internal/author"
)

func authorCommands() []*cobra.Command { return author.Commands() }
