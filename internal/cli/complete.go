package cli

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/search"
)

// completionTimeout keeps a slow hub from freezing the shell.
const completionTimeout = 3 * time.Second

func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(name, complete); err != nil {
		panic(err) // the flag does not exist
	}
}

func oneOf[T ~string](values ...T) cobra.CompletionFunc {
	return cobra.FixedCompletions(texts(values), cobra.ShellCompDirectiveNoFileComp)
}

// fromHub completes with those of list's words that start with what was typed.
func fromHub(list func(ctx context.Context, args []string, typed string) ([]string, error)) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		// Cobra runs no hook before it completes, and the root's is what reads HUBD_HUB.
		if prepare := cmd.Root().PersistentPreRunE; prepare != nil && prepare(cmd, args) != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		words, err := list(ctx, args, typed)
		if err != nil {
			cobra.CompDebugln(err.Error(), false)
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		// Some shells expand what they are offered.
		words = slices.DeleteFunc(words, func(word string) bool {
			return !strings.HasPrefix(word, typed) || word != line(word) || strings.ContainsAny(word, "$`\\\"'<>(){}[]*?~!;|")
		})
		return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

// completeOperator completes a first argument that is a slug or, after a slash, a ref.
func (c *Client) completeOperator() cobra.CompletionFunc {
	return fromHub(func(ctx context.Context, args []string, typed string) ([]string, error) {
		if len(args) > 0 {
			return nil, nil
		}
		var words []string
		if source, _, isRef := strings.Cut(typed, "/"); isRef {
			var page struct{ Items []model.PackageSummary }
			err := c.Get(ctx, model.APIPrefix+"/packages", url.Values{"source": {source}, "limit": {strconv.Itoa(search.MaxLimit)}}, &page)
			for _, pkg := range page.Items {
				words = append(words, pkg.Ref.String())
			}
			return words, err
		}
		var page operatorPage
		err := c.Get(ctx, operatorsPath, search.Query{Text: typed, Limit: search.MaxLimit}.Values(), &page)
		for _, item := range page.Items {
			words = append(words, item.Slug)
		}
		return words, err
	})
}

// completeFromPackages completes a flag from the packages that the first argument names.
func (c *Client) completeFromPackages(wordsOf func(*model.Package) []string) cobra.CompletionFunc {
	return fromHub(func(ctx context.Context, args []string, _ string) ([]string, error) {
		if len(args) == 0 {
			return nil, nil
		}
		packages, err := c.packagesNamed(ctx, args[0])
		var words []string
		for _, pkg := range packages {
			words = append(words, slices.DeleteFunc(wordsOf(pkg), func(word string) bool { return slices.Contains(words, word) })...)
		}
		return words, err
	})
}

// completeDiff offers an operator and then its versions, and files where the hub has nothing that fits.
func (c *Client) completeDiff(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	complete := c.completeOperator()
	if len(args) > 0 {
		complete = c.completeFromPackages(offeredVersions)
	}
	if words, directive := complete(cmd, args, typed); len(words) > 0 {
		return words, directive
	}
	return nil, cobra.ShellCompDirectiveDefault
}

func offeredVersions(pkg *model.Package) []string {
	var versions []string
	for _, release := range pkg.Releases {
		if !release.Withdrawn {
			versions = append(versions, release.Version)
		}
	}
	return versions
}

func channelNames(pkg *model.Package) []string {
	names := make([]string, len(pkg.Channels))
	for i, channel := range pkg.Channels {
		names[i] = channel.Name
	}
	return names
}
