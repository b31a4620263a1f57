package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"example.com/hubd/internal/model"
)

const versionsShown = 10

// shown is all that show prints.
type shown struct {
	Operator *model.Operator      `json:"operator"`
	Package  *model.Package       `json:"package"`
	Release  *model.ReleaseDetail `json:"release"`
}

func showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show OPERATOR|REF",
		Short:   "Describe an operator, and what a release puts in a cluster",
		Example: "  hubd show widget-operator\n  hubd show community/olm/widget-operator --version 1.2.0",
		Args:    cobra.ExactArgs(1),
	}
	hub := AddFlags(cmd)
	choice := addChoiceFlags(cmd, &hub.Client)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := hub.describe(cmd.Context(), args[0], choice)
		if err != nil {
			return err
		}
		return hub.Print(cmd, s, s.write)
	}
	return cmd
}

func (c *Client) describe(ctx context.Context, name string, choice *choice) (shown, error) {
	releases, err := c.choose(ctx, name, choice)
	if err != nil {
		return shown{}, err
	}
	s := shown{Package: releases[0].pkg}
	if s.Operator, err = c.Operator(ctx, s.Package.Operator); err != nil {
		return shown{}, err
	}
	s.Release, err = c.Release(ctx, s.Package.Ref, releases[0].version)
	return s, err
}

func (s shown) write(w io.Writer) {
	release := s.Release
	row(w, cmp.Or(s.Operator.DisplayName, s.Operator.Name)+" ("+s.Operator.Slug+")")
	row(w, release.Description)
	fmt.Fprintln(w)
	for _, field := range [][2]string{
		{"Package", s.Package.Ref.String()},
		{"Version", release.Version},
		{"Withdrawn", onlyIf(release.Withdrawn, "its source no longer offers this version")},
		{"Republished", onlyIf(len(release.Revisions) > 1, "this version's content has changed")},
		{"Deprecated", cmp.Or(release.Deprecation, s.Package.Deprecation)},
		{"App version", release.AppVersion},
		{"Status", standing(s.Operator)},
		{"Provider", release.Provider},
		{"Licence", release.License},
		{"Maturity", release.Maturity},
		{"Capability", release.Capability},
		{"Categories", strings.Join(release.Categories, ", ")},
		{"Kubernetes", release.KubeVersion},
		{"Versions", s.versions()},
	} {
		if field[1] != "" {
			row(w, field[0]+":", field[1])
		}
	}
	section(w, "Packages", "", s.Operator.Packages, func(p *model.PackageSummary) []string { return []string{p.Ref.String(), p.Latest} })
	section(w, "Channels", "", s.Package.Channels, func(c model.Channel) []string {
		return []string{c.Name, c.Head, onlyIf(c.Name == s.Package.DefaultChannel, "default")}
	})
	writeFootprint(w, &release.Release)
	section(w, "Maintainers", "", release.Maintainers, func(m model.Maintainer) []string { return []string{m.Name, m.Email} })
	section(w, "Links", "", release.Links, func(l model.Link) []string { return []string{l.Name, l.URL} })
}

func (s shown) versions() string {
	versions := offeredVersions(s.Package)
	if more := len(versions) - versionsShown; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(versions[:versionsShown], ", "), more)
	}
	return strings.Join(versions, ", ")
}

func writeFootprint(w io.Writer, f *model.Release) {
	remark := func(area model.Area, found int) string {
		if reason := f.WhyUnknown(area); reason != "" {
			return "unknown: " + reason
		}
		return onlyIf(found == 0, "none")
	}
	section(w, "CRDs", remark(model.AreaCRDs, len(f.CRDs)), f.CRDs, func(crd model.CRD) []string { return []string{crd.Kind, crd.Name} })
	section(w, "Permissions", remark(model.AreaPermissions, len(f.Permissions)), f.Permissions, func(p model.Permission) []string {
		scope := "in " + cmp.Or(p.Namespace, "its namespace")
		if p.ClusterWide {
			scope = "cluster-wide"
		} else if f.WhereItWatches(p) {
			scope = "wherever it watches"
		}
		return []string{p.Subject, scope, resourcesOf(p)}
	})
	section(w, "Webhooks", remark(model.AreaWebhooks, len(f.Webhooks)), f.Webhooks, func(h model.Webhook) []string { return []string{h.Type, h.Name} })
	section(w, "Images", remark(model.AreaImages, len(f.Images)), f.Images, func(image string) []string { return []string{image} })
}

func resourcesOf(p model.Permission) string {
	if p.External {
		return "the cluster's role " + p.Role
	}
	var resources []string
	for _, rule := range p.Rules {
		resources = slices.Concat(resources, rule.Resources, rule.NonResourceURLs)
	}
	slices.Sort(resources)
	resources = slices.Compact(resources)
	return english.Plural(len(resources), "resource", "") + ": " + model.OneLine(strings.Join(resources, ", "), summaryWidth)
}

// section writes a titled table, unless it has neither items nor a remark.
func section[T any](w io.Writer, title, remark string, items []T, cells func(T) []string) {
	if len(items) == 0 && remark == "" {
		return
	}
	fmt.Fprintln(w)
	row(w, title+": "+remark)
	for _, item := range items {
		fmt.Fprint(w, "  ")
		row(w, cells(item)...)
	}
}

func onlyIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
