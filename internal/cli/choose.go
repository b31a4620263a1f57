package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/hubd/internal/model"
)

// A choice narrows an operator down to releases.
type choice struct{ method, channel, version string }

type chosenRelease struct {
	pkg     *model.Package
	version string
}

func addChoiceFlags(cmd *cobra.Command, hub *Client) *choice {
	var c choice
	cmd.Flags().StringVar(&c.method, "method", "", "helm, olm or manifest, where the operator has several")
	cmd.Flags().StringVar(&c.channel, "channel", "", "the channel, whose head is the default version")
	cmd.Flags().StringVar(&c.version, "version", "", "the version (default: the latest)")
	cmd.ValidArgsFunction = hub.completeOperator()
	completeFlag(cmd, "method", oneOf(model.Methods...))
	completeFlag(cmd, "channel", hub.completeFromPackages(channelNames))
	completeFlag(cmd, "version", hub.completeFromPackages(offeredVersions))
	return &c
}

// packagesNamed returns the package with a ref, or those of the operator with a slug.
func (c *Client) packagesNamed(ctx context.Context, name string) ([]*model.Package, error) {
	var refs []model.Ref
	if model.ValidName(name) {
		op, err := c.findOperator(ctx, name)
		if err != nil {
			return nil, err
		}
		for _, pkg := range op.Packages {
			refs = append(refs, pkg.Ref)
		}
	} else {
		ref, err := model.ParseRef(name)
		if err != nil {
			return nil, model.Errorf(model.ErrInvalid, "%q is neither an operator's slug nor a package's source/method/name: find both with hubd search", name)
		}
		refs = append(refs, ref)
	}
	packages := make([]*model.Package, len(refs))
	for i, ref := range refs {
		var err error
		if packages[i], err = c.Package(ctx, ref); err != nil {
			return nil, err
		}
	}
	return packages, nil
}

// choose returns, for each package under name that has one, the release that
// was asked for. It returns at least one, or says what each package has instead.
func (c *Client) choose(ctx context.Context, name string, choice *choice) ([]chosenRelease, error) {
	if bare, version, found := strings.Cut(name, "@"); found {
		name, choice.version = bare, version
	}
	packages, err := c.packagesNamed(ctx, name)
	if err != nil {
		return nil, err
	}
	var chosen []chosenRelease
	var reasons []error
	for _, pkg := range packages {
		if version, reason := choice.versionIn(pkg); reason == "" {
			chosen = append(chosen, chosenRelease{pkg: pkg, version: version})
		} else {
			reasons = append(reasons, model.Errorf(model.ErrNotFound, "%s %s", pkg.Ref, line(reason)))
		}
	}
	if len(packages) == 0 {
		return nil, model.Errorf(model.ErrNotFound, "%s has no package", name)
	}
	if len(chosen) == 0 {
		return nil, errors.Join(reasons...)
	}
	return chosen, nil
}

func (c *choice) versionIn(pkg *model.Package) (version, reason string) {
	if c.method != "" && !strings.EqualFold(c.method, string(pkg.Method)) {
		return "", "is not of the method " + c.method
	}
	version = pkg.Latest
	if c.channel != "" {
		i := slices.Index(channelNames(pkg), c.channel)
		if i < 0 {
			return "", "has no channel " + c.channel + others(channelNames(pkg))
		}
		version = pkg.Channels[i].Head
	}
	if c.version == "" {
		return version, onlyIf(version == "", "has only withdrawn releases")
	}
	// People rarely know whether a publisher writes the v.
	for _, spelling := range []string{c.version, "v" + c.version, strings.TrimPrefix(c.version, "v")} {
		if slices.ContainsFunc(pkg.Releases, func(r model.ReleaseSummary) bool { return r.Version == spelling }) {
			return spelling, ""
		}
	}
	return "", "has no version " + c.version + others(offeredVersions(pkg))
}

func others(names []string) string {
	return onlyIf(len(names) > 0, ": it has "+model.OneLine(strings.Join(names, ", "), summaryWidth))
}
