// Command hubd is a hub for Kubernetes operators: its server, its workers, its
// client and the tools for maintainers.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/hubd/internal/author"
	"example.com/hubd/internal/cli"
	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/guard"
)

// The collector lets garbage grow to half of the live heap, plus half of heapFloor.
// So it neither runs every few megabytes on a small heap, nor doubles a large one.
const (
	gcPercent = 50
	heapFloor = 80 << 20
)

func main() {
	helm.ServeIfWorker()
	os.Exit(run())
}

func run() (status int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
		defer runtime.KeepAlive(make([]byte, heapFloor)) // never touched, so never resident
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	err := rootCommand().ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "hubd:", err)
	if exit := (interface{ ExitCode() int })(nil); errors.As(err, &exit) {
		return max(exit.ExitCode(), 1)
	}
	return 1
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "hubd",
		Short: "One hub for every Kubernetes operator",
		Long: "hubd is one hub for every Kubernetes operator, however it is installed.\n\n" +
			"Each flag can also be set in the environment: --data-dir is HUBD_DATA_DIR.",
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return flagsFromEnvironment(cmd.Flags()) },
	}
	addGroup(root, "Run a hub:", serveCommand(), syncCommand(), exportCommand(), tokenCommand(), backupCommand(), restoreCommand(), versionCommand())
	addGroup(root, "Use a hub:", cli.Commands()...)
	addGroup(root, "Publish an operator:", append(author.Commands(), cli.SourceCommand())...)
	addGroup(root, "Protect a cluster:", guard.Command())
	explainArguments(root)
	return root
}

// explainArguments has a command that gets too few or too many name those that it takes.
func explainArguments(cmd *cobra.Command) {
	for _, sub := range cmd.Commands() {
		explainArguments(sub)
	}
	if check := cmd.Args; check != nil && !cmd.HasSubCommands() {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if check(cmd, args) != nil {
				return fmt.Errorf("wrong number of arguments; use: %s", cmd.UseLine())
			}
			return nil
		}
	}
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

func flagsFromEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "HUBD_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !flag.Changed {
			if invalid := flags.Set(flag.Name, value); invalid != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", name, invalid))
			}
		}
	})
	return err
}
