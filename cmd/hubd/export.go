package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"example.com/hubd/internal/hub"
)

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export OUT",
		Short: "Write the site and the read API as static files",
		Long: "Write the site and the read API to the folder OUT, for any static host and any path on it.\n" +
			"OUT must be new, empty or an earlier export. It is replaced in one step, and only what changed is written.",
		Example: "  hubd sync --sources sources.yaml\n  hubd export public --base-url https://example.com/operators",
		Args:    cobra.ExactArgs(1),
	}
	config := storageFlags(cmd, zerolog.ErrorLevel)
	baseURL := cmd.Flags().String("base-url", "", "`URL` at which the export will be served, for install steps, the sitemap and the 404 page")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		start := time.Now()
		// Nearly all that an export allocates is garbage at once.
		debug.SetGCPercent(300)
		debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), 1<<30))
		h, err := hub.Open(cmd.Context(), *config)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, h.Close()) }()
		report, err := h.Export(cmd.Context(), args[0], *baseURL)
		if err != nil {
			return err
		}
		for _, skipped := range report.Skipped {
			fmt.Fprintln(cmd.ErrOrStderr(), "left out", skipped)
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s: %d files; %d written and %d removed in %.1fs\n",
			args[0], report.Files, report.Written, report.Removed, time.Since(start).Seconds())
		return err
	}
	return cmd
}
