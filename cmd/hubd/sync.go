package main

import (
	"errors"
	"os"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"example.com/hubd/internal/hub"
)

func syncCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sync [SOURCE...]",
		Short: "Sync the sources once, and exit",
		Long: "Sync the named sources, or all of them, once. It works beside a running server.\n" +
			"The exit status is 1 if a whole source failed.",
	}
	config := storageFlags(cmd, zerolog.ErrorLevel)
	sourceFlags(cmd.Flags(), config)
	confirm := cmd.Flags().Bool("confirm-removal", false, "make the removals that are held for the named sources")

	cmd.RunE = func(cmd *cobra.Command, names []string) (err error) {
		if *confirm && len(names) == 0 {
			return errors.New("--confirm-removal needs the name of each source")
		}
		h, err := hub.Open(cmd.Context(), *config)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, h.Close()) }()
		options := hub.SyncOptions{Names: names, ConfirmRemoval: *confirm, Summary: cmd.OutOrStdout()}
		if isTerminal(os.Stderr) {
			options.Terminal = os.Stderr
		}
		return h.SyncOnce(cmd.Context(), options)
	}
	return cmd
}
