package author

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/hubd/internal/author/lint"
	"example.com/hubd/internal/author/scaffold"
	"example.com/hubd/internal/author/workspace"
	"example.com/hubd/internal/format/channel"
)

func initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write a hubd.yaml from what the repository holds",
		Long: "Finds the operator's chart, bundle and install manifest, writes a hubd.yaml that\n" +
			"publishes them, and shows what a hub would then list.",
		Args: cobra.MaximumNArgs(1),
	}
	var options scaffold.Options
	output, flags := addOutputFlag(cmd), cmd.Flags()
	flags.StringVar(&options.Name, "name", "", "the operator's `name`; it also chooses among several")
	flags.StringVar(&options.Version, "version", "", "list this one `version`, instead of taking releases from tags")
	force := flags.Bool("force", false, "replace a hubd.yaml that is there")
	dryRun := flags.Bool("dry-run", false, "print the file instead of writing it")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir := append(args, ".")[0]
		name := filepath.Join(dir, channel.FileName)
		if _, err := os.Lstat(name); err == nil && !*force && !*dryRun {
			return fmt.Errorf("%s is there already; see a new one with --dry-run, or replace it with --force", name)
		}
		draft, err := scaffold.Write(cmd.Context(), dir, options)
		if err != nil {
			return err
		}
		if *dryRun {
			return output.Print(cmd, draft, func(w io.Writer) { fmt.Fprint(w, draft.Text) })
		}
		if err := workspace.WriteFile(name, []byte(draft.Text)); err != nil {
			return err
		}
		report, err := lint.Path(cmd.Context(), dir, false)
		if err != nil {
			return err
		}
		report.Problems = append(draft.Problems, report.Problems...)
		return output.Print(cmd, report, func(w io.Writer) {
			fmt.Fprintf(w, "Wrote %s.\n\n", name)
			printReport(w, report)
			steps := "commit and push it"
			if draft.FromTags && len(report.Packages) == 0 {
				steps += " with a tag such as v1.0.0"
			}
			fmt.Fprintf(w, "\nNext: read the file, %s, and run: hubd source add URL\n", steps)
		})
	}
	return cmd
}
