package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/hubd/internal/install"
	"example.com/hubd/internal/model"
)

// An offer is the ways to install one release.
type offer struct {
	Ref     model.Ref        `json:"ref"`
	Version string           `json:"version"`
	Options []install.Option `json:"options"`

	deprecation string
	// others names the operator's other packages that fit, which may be ahead of this one.
	others []string
}

func installCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "install OPERATOR|REF",
		Short: "Print the commands that install an operator",
		Long: "Print the commands that install an operator. hubd runs none of them and never touches a cluster.\n" +
			"The commands go to standard output, and the notes to standard error.",
		Example: "  hubd install widget-operator\n  hubd install widget-operator --tool flux --version 1.2.0 --namespace widgets | sh",
		Args:    cobra.ExactArgs(1),
	}
	hub, flags := AddFlags(cmd), cmd.Flags()
	choice := addChoiceFlags(cmd, &hub.Client)
	tools := strings.Join(texts(install.Tools), ", ")
	tool := flags.String("tool", "", "one of "+tools+" (default: the first that can install it)")
	namespace := flags.StringP("namespace", "n", "", "the namespace (default: the publisher's, or the package's name)")
	upgrade := flags.Bool("upgrade", false, "print how to upgrade to the version instead")
	uninstall := flags.Bool("uninstall", false, "print how to uninstall instead")
	cmd.MarkFlagsMutuallyExclusive("upgrade", "uninstall")
	completeFlag(cmd, "tool", oneOf(install.Tools...))
	completeFlag(cmd, "namespace", cobra.NoFileCompletions)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *tool != "" && !slices.Contains(install.Tools, install.Tool(*tool)) {
			return model.Errorf(model.ErrInvalid, "--tool is %q: use one of %s", *tool, tools)
		}
		found, err := hub.findOffer(cmd.Context(), args[0], choice, install.Tool(*tool), *namespace)
		if err != nil {
			return err
		}
		if hub.Output == FormatJSON {
			return printJSON(cmd.OutOrStdout(), found)
		}
		available := slices.DeleteFunc(found.Options, func(o install.Option) bool { return o.Unavailable != "" })
		option := available[0]
		notes, steps := option.Notes, option.Steps
		switch {
		case *uninstall:
			notes, steps = []string{option.Uninstall.Note}, option.Uninstall.Steps
		case *upgrade && len(option.Upgrade.Steps) > 0:
			notes, steps = []string{option.Upgrade.Note}, option.Upgrade.Steps
		case *upgrade:
			notes = append(notes, option.Upgrade.Note)
		}
		found.introduce(cmd.ErrOrStderr(), available, notes)
		_, err = io.WriteString(cmd.OutOrStdout(), script(steps))
		return err
	}
	return cmd
}

// findOffer returns the options of the first chosen release that tool, or any
// tool if it is empty, can install.
func (c *Client) findOffer(ctx context.Context, name string, choice *choice, tool install.Tool, namespace string) (*offer, error) {
	releases, err := c.choose(ctx, name, choice)
	if err != nil {
		return nil, err
	}
	query := url.Values{"channel": {choice.channel}, "namespace": {namespace}}
	var reasons []error
	for _, release := range releases {
		o := &offer{Ref: release.pkg.Ref, Version: release.version}
		if err := c.Get(ctx, o.Ref.ReleasePath(o.Version)+"/install", query, o); err != nil {
			return nil, err
		}
		o.Options = slices.DeleteFunc(o.Options, func(option install.Option) bool { return tool != "" && option.Tool != tool })
		if slices.ContainsFunc(o.Options, func(option install.Option) bool { return option.Unavailable == "" }) {
			o.addContext(release, releases)
			return o, nil
		}
		reasons = append(reasons, o.whyNot(tool))
	}
	return nil, errors.Join(reasons...)
}

func (o *offer) addContext(own chosenRelease, all []chosenRelease) {
	o.deprecation = own.pkg.Deprecation
	if i := slices.IndexFunc(own.pkg.Releases, func(r model.ReleaseSummary) bool { return r.Version == own.version }); i >= 0 {
		o.deprecation = cmp.Or(own.pkg.Releases[i].Deprecation, o.deprecation)
	}
	for _, other := range all {
		if other != own {
			o.others = append(o.others, other.pkg.Ref.String()+" "+other.version)
		}
	}
}

func (o *offer) whyNot(tool install.Tool) error {
	text := fmt.Sprintf("%s %s cannot be installed", o.Ref, line(o.Version))
	if tool != "" {
		text += " with " + string(tool)
	}
	for _, option := range o.Options {
		if reason := "\n  " + line(option.Unavailable); !strings.Contains(text, reason) {
			text += reason
		}
	}
	return model.Errorf(model.ErrConflict, "%s", text)
}

// introduce keeps publishers' text out of the script: pasted into zsh, a
// comment is run like any other line.
func (o *offer) introduce(w io.Writer, available []install.Option, notes []string) {
	row(w, fmt.Sprintf("%s %s, with %s", o.Ref, o.Version, available[0].Title))
	if o.deprecation != "" {
		row(w, "- Deprecated: "+o.deprecation)
	}
	for _, note := range notes {
		row(w, "- "+note)
	}
	var others []string
	for _, option := range available[1:] {
		others = append(others, string(option.Tool))
	}
	if len(others) > 0 {
		row(w, "- Other values of --tool: "+strings.Join(others, ", ")+".")
	}
	if len(o.others) > 0 {
		row(w, "- Other packages of this operator: "+strings.Join(o.others, ", ")+".")
	}
	fmt.Fprintln(w)
}

// script joins steps so that a failure stops the rest. Unlike set -e, that
// does not end the shell that it is pasted into.
func script(steps []install.Step) string {
	var blocks []string
	for _, step := range steps {
		blocks = append(blocks, "# "+line(step.Title)+"\n"+inert(step.Command)+"\n")
	}
	if len(blocks) <= 1 {
		return strings.Join(blocks, "")
	}
	return "{\n" + strings.Join(blocks, "} && {\n") + "}\n"
}
