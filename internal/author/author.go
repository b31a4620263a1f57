// Package author holds the commands that maintainers run in their operator's
// own repository. They need no hub and no network.
package author

import (
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"example.com/hubd/internal/cli"
	"example.com/hubd/internal/model"
)

// Commands returns init, lint and bundle, for the root command to add.
func Commands() []*cobra.Command {
	return []*cobra.Command{initCommand(), lintCommand(), bundleCommand()}
}

func addOutputFlag(cmd *cobra.Command) *cli.Flags {
	flags := &cli.Flags{Output: cli.FormatText}
	cmd.Flags().VarP(&flags.Output, "output", "o", "text or json")
	return flags
}

// printProblems writes them as compilers do, which editors and CI systems link to the line.
func printProblems(w io.Writer, problems []model.Problem) {
	for _, p := range problems {
		place, level := "", "error"
		if p.Path != "" {
			place = p.Place() + ": "
		}
		if p.Warning {
			level = "warning"
		}
		fmt.Fprintln(w, oneLine(fmt.Sprintf("%s%s: %s [%s]", place, level, p.Message, p.Code)))
		if p.Fix != "" {
			fmt.Fprintln(w, "  fix:", oneLine(p.Fix))
		}
	}
}

func oneLine(text string) string { return model.OneLine(text, math.MaxInt) }

func tally(problems []model.Problem) (errors, warnings int) {
	for _, p := range problems {
		if p.Warning {
			warnings++
		}
	}
	return len(problems) - warnings, warnings
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
