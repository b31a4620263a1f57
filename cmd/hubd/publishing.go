package main

import (
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/hubd/internal/cli"
	"example.com/hubd/internal/hub"
)

func publishingFlags(flags *pflag.FlagSet, config *hub.Config) {
	publishing := &config.Publishing
	publishing.AdminToken = os.Getenv("HUBD_ADMIN_TOKEN") // no flag, which any user could list
	publishing.Budget = 20 << 30
	flags.Var(&publishing.Mode, "registration", "open, approval or closed (default open, but approval with --allow-net)")
	flags.IntVar(&publishing.PerHour, "registrations-per-hour", 30, "registrations from one client; 0 lifts the limit, as does --rate-limit 0")
	flags.Var((*sizeValue)(&publishing.Budget), "registered-budget", "space for all registered sources, past which they are paused")
}

func sourceCommand() *cobra.Command { return cli.SourceCommand() }
