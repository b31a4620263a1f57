package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by scripts/dist.sh. Other builds go by what Go recorded.
var version string

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print hubd's version", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			build, _ := debug.ReadBuildInfo() // every build of a module has it
			fmt.Fprintf(cmd.OutOrStdout(), "hubd %s (%s, %s/%s)\n", cmp.Or(version, build.Main.Version), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}
