package author

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"example.com/hubd/internal/author/bundler"
)

func bundleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bundle [INPUT...]",
		Short: "Make an OLM bundle from manifests or a chart",
		Long: "Makes a ClusterServiceVersion and its bundle from manifests, folders of them, a chart,\n" +
			"or standard input (-). What people wrote in an earlier bundle is kept. With no input,\n" +
			"it follows hubd.yaml. It writes nothing unless the OLM validators accept the result.",
		Example: "  hubd bundle dist/install.yaml config/samples --version 1.2.0\n" +
			"  hubd bundle charts/widget --values prod.yaml --to 'bundles/${version}'\n" +
			"  kustomize build config/manifests | hubd bundle - --version 1.2.0",
	}
	var options bundler.Options
	output, flags := addOutputFlag(cmd), cmd.Flags()
	flags.StringVar(&options.Version, "version", "", "the bundle's `version` (default: what the input tells)")
	flags.StringVar(&options.To, "to", "", "the bundle's `folder`; with ${version}, each version gets its own (default bundle)")
	flags.StringVar(&options.Package, "package", "", "the package's `name`")
	flags.StringSliceVar(&options.Channels, "channels", nil, "the `channels` that offer it (default: those of the version before)")
	flags.StringVar(&options.DefaultChannel, "default-channel", "", "the package's default `channel`")
	flags.StringVar(&options.Replaces, "replaces", "", "the `version` or bundle that it upgrades from, or none (default: the one before)")
	flags.StringSliceVar(&options.Exclude, "exclude", nil, "a `glob` over files or Kind/name, or a kind, to leave out; may be repeated")
	flags.StringSliceVar(&options.Values, "values", nil, "a values `file` for the chart; may be repeated")
	flags.StringVar(&options.Config, "config", "", "the `file` to follow (default hubd.yaml, if it is there)")
	flags.BoolVar(&options.Force, "force", false, "allow files, descriptions and examples that people wrote to be replaced or removed")
	flags.BoolVar(&options.Check, "check", false, "write nothing, and fail if the bundle is out of date")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options.From, options.Stdin = args, cmd.InOrStdin()
		result := bundler.Generate(cmd.Context(), options)
		failures, _ := tally(result.Problems)
		err := output.Print(cmd, result, func(w io.Writer) {
			if printProblems(w, result.Problems); failures == 0 {
				printBundle(w, result, options.Check)
			}
		})
		switch {
		case err != nil:
			return err
		case failures > 0:
			return fmt.Errorf("found %s, and wrote nothing", count(failures, "error"))
		case options.Check && len(result.Written)+len(result.Removed) > 0:
			return errors.New("the bundle is out of date; run the same command without --check")
		}
		return nil
	}
	return cmd
}

func printBundle(w io.Writer, result *bundler.Result, check bool) {
	if len(result.Problems) > 0 {
		fmt.Fprintln(w)
	}
	wrote, removed := "wrote", "removed"
	if check {
		wrote, removed = "would write", "would remove"
	}
	for _, name := range result.Written {
		fmt.Fprintln(w, wrote, oneLine(name))
	}
	for _, name := range result.Removed {
		fmt.Fprintln(w, removed, oneLine(name))
	}
	summary := fmt.Sprintf("%s in %s: channels %s", result.Bundle, result.Folder, strings.Join(result.Channels, ", "))
	if result.Replaces != "" {
		summary += "; replaces " + result.Replaces
	}
	if len(result.Written)+len(result.Removed) == 0 {
		summary += "; up to date"
	}
	fmt.Fprintln(w, oneLine(summary))
}
