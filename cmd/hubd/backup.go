package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"example.com/hubd/internal/hub"
	"example.com/hubd/internal/store"
)

func backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Write the hub's database to a file",
		Long: "Write the whole database, as it is at one moment, to FILE, or for - to standard output.\n" +
			"It works beside a running server. The file holds webhook secrets, so keep it safe.",
		Args: cobra.ExactArgs(1),
	}
	config := storageFlags(cmd, zerolog.WarnLevel)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var manifest *store.Manifest
		err := writeOutput(args[0], func(w io.Writer) (err error) {
			manifest, err = hub.Backup(cmd.Context(), *config, w)
			return err
		})
		if err != nil {
			return err
		}
		cmd.PrintErrf("Backed up the hub as it was at %s.\n", manifest.Taken.UTC().Format(time.RFC3339))
		return nil
	}
	return cmd
}

// writeOutput leaves an earlier file at path alone until the new one is whole and on disk.
func writeOutput(path string, write func(io.Writer) error) error {
	if path == "-" {
		if isTerminal(os.Stdout) {
			return errors.New("a backup is not text: redirect the output, or name a file")
		}
		return write(os.Stdout)
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file: name one, or - for standard output", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return fmt.Errorf("write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(file.Name())
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Fill a database from a backup",
		Long: "Make the database what FILE, or for - standard input, holds. The backup may come from an\n" +
			"older hubd and from any version of Postgres. If anything fails, nothing is changed.",
		Args: cobra.ExactArgs(1),
	}
	config := storageFlags(cmd, zerolog.WarnLevel)
	replace := cmd.Flags().Bool("replace", false, "give up the hub that the database holds")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		file := os.Stdin
		if args[0] != "-" {
			if file, err = os.Open(args[0]); err != nil {
				return err
			}
			defer file.Close()
		}
		manifest, err := hub.Restore(cmd.Context(), *config, file, *replace)
		if err != nil {
			return fmt.Errorf("nothing was restored: %w", err)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Restored the hub as it was at %s.\n", manifest.Taken.UTC().Format(time.RFC3339))
		return nil
	}
	return cmd
}
