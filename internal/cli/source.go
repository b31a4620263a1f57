package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/hubd/internal/model"
)

// waitStep is how often a command that waits for a sync asks about it.
const waitStep = 200 * time.Millisecond

// SourceCommand returns the commands that register and manage sources.
func SourceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "source",
		Short: "Register a source with a hub, and look after it",
		Long: "Register a source with a hub, and look after it.\n\n" +
			"Give the source's token as HUBD_TOKEN. Without it, commands that need a token use HUBD_ADMIN_TOKEN.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	s := sources{AddFlags(cmd)}
	group := func(title string, commands ...*cobra.Command) {
		cmd.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, sub := range commands {
			sub.GroupID = title
		}
		cmd.AddCommand(commands...)
	}
	// Not for what anyone may do: that is as likely to be asked of another's hub.
	orAsHost := func(commands ...*cobra.Command) []*cobra.Command {
		for _, sub := range commands {
			sub.PreRun = func(*cobra.Command, []string) { s.Token = cmp.Or(s.Token, os.Getenv("HUBD_ADMIN_TOKEN")) }
		}
		return commands
	}
	group("For anyone:", s.add(), s.claim(), s.list(), s.show())
	group("For a source's owner:", orAsHost(s.sync(), s.edit(), s.confirm(), s.rotate(), s.deprecate(), s.undeprecate(), s.remove())...)
	group("For the hub's host:",
		orAsHost(s.registrations(), s.approve(), s.grant(), s.deny(), s.block(), s.unblock(), s.takeDown(), s.restore(), s.barred(), s.audit())...)
	return cmd
}

// sources makes the commands below hubd source.
type sources struct{ *Flags }

// subcommand takes the arguments that use names.
func subcommand(use, short string, run func(cmd *cobra.Command, args []string) error) *cobra.Command {
	words := strings.Fields(use)[1:]
	return &cobra.Command{Use: use, Short: short, Args: cobra.RangeArgs(len(words)-strings.Count(use, " ["), len(words)), RunE: run}
}

func sourceAPI(name string, below ...string) string {
	return strings.Join(append([]string{model.APIPrefix, "sources", url.PathEscape(name)}, below...), "/")
}

// act makes a request whose reply says nothing, and reports it as done.
func (s sources) act(cmd *cobra.Command, method, path string, body any, format string, args ...any) error {
	if err := s.Do(cmd.Context(), method, path, body, nil); err != nil {
		return err
	}
	message := fmt.Sprintf(format, args...)
	return s.Print(cmd, map[string]string{"message": message}, func(w io.Writer) { row(w, message) })
}

// settingsFlags adds a flag for each setting but the URL. The function that it
// returns gives those that were set, as the API names them.
func settingsFlags(flags *pflag.FlagSet) func() map[string]any {
	texts := map[string]*string{
		"kind":         flags.String("kind", "", "git, github-releases, channel, helm or olm-catalog (default: detected)"),
		"path":         flags.String("path", "", "`folder` within the source"),
		"ref":          flags.String("ref", "", "git `branch` or tag to read"),
		"tags":         flags.String("tags", "", "`pattern` of the tags that are releases, such as 'v*'"),
		"signingKey":   flags.String("signing-key", "", "`URL` or text of the public keys that sign the releases"),
		"catalogImage": flags.String("catalog-image", "", "`image` from which OLM gets the packages; for verified sources"),
	}
	lists := map[string]*[]string{
		"include": flags.StringSlice("include", nil, "`globs` of the packages to list"),
		"exclude": flags.StringSlice("exclude", nil, "`globs` of the packages to leave out"),
		"assets":  flags.StringSlice("assets", nil, "`globs` of the release assets that are install manifests"),
	}
	flagName := strings.NewReplacer("K", "-k", "I", "-i").Replace
	return func() map[string]any {
		set := map[string]any{}
		for field, value := range texts {
			if flags.Changed(flagName(field)) {
				set[field] = *value
			}
		}
		for field, value := range lists {
			if flags.Changed(field) {
				set[field] = *value
			}
		}
		return set
	}
}

func (s sources) add() *cobra.Command {
	cmd := subcommand("add URL", "Register a source, and print its secrets", nil)
	cmd.Long = "Register a source, and print its token and webhook secret, which are shown this once.\n\n" +
		"Given the token of another of your sources, the two get the same proof of ownership."
	settings := settingsFlags(cmd.Flags())
	name := cmd.Flags().String("name", "", "the source's `name`, which starts each of its refs (default: from the URL)")
	dryRun := cmd.Flags().Bool("dry-run", false, "show what would be listed, and register nothing")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		body := settings()
		body["url"], body["name"] = args[0], *name
		if !*dryRun {
			return s.printGrant(cmd, model.APIPrefix+"/sources", body)
		}
		var preview model.Preview
		if err := s.Do(cmd.Context(), http.MethodPost, model.APIPrefix+"/preview", body, &preview); err != nil {
			return err
		}
		return s.Print(cmd, preview, func(w io.Writer) { writePreview(w, &preview) })
	}
	return cmd
}

func (s sources) printGrant(cmd *cobra.Command, path string, body any) error {
	var grant model.Grant
	if err := s.Do(cmd.Context(), http.MethodPost, path, body, &grant); err != nil {
		return err
	}
	return s.Print(cmd, grant, func(w io.Writer) { writeGrant(w, &grant) })
}

func (s sources) claim() *cobra.Command {
	return subcommand("claim NAME", "Take over a source that someone else registered, or whose token is lost", func(cmd *cobra.Command, args []string) error {
		return s.printGrant(cmd, sourceAPI(args[0], "claims"), nil)
	})
}

// everything reads each page of a list.
func everything[T any](cmd *cobra.Command, c *Client, path string) ([]T, error) {
	items := []T{}
	for {
		var page struct {
			Total int
			Items []T
		}
		if err := c.Get(cmd.Context(), model.APIPrefix+path, url.Values{"limit": {"500"}, "offset": {fmt.Sprint(len(items))}}, &page); err != nil {
			return nil, err
		}
		if items = append(items, page.Items...); len(items) >= page.Total || len(page.Items) == 0 {
			return items, nil
		}
	}
}

func (s sources) list() *cobra.Command {
	type listed struct {
		model.SourceInfo
		State    model.SourceState `json:"state"`
		Packages int               `json:"packages"`
		Problems int               `json:"problemCount"`
	}
	return subcommand("list", "List the hub's sources", func(cmd *cobra.Command, _ []string) error {
		all, err := everything[listed](cmd, &s.Client, "/sources")
		if err != nil {
			return err
		}
		return s.Print(cmd, all, func(w io.Writer) {
			row(w, "NAME", "KIND", "TRUST", "STATE", "PACKAGES", "PROBLEMS", "URL")
			for _, source := range all {
				row(w, source.Name, string(source.Kind), trustOf(source.SourceInfo), string(source.State), fmt.Sprint(source.Packages), fmt.Sprint(source.Problems), source.URL)
			}
		})
	})
}

func (s sources) show() *cobra.Command {
	return subcommand("show NAME", "Show a source's state and problems; with its token, its history too", func(cmd *cobra.Command, args []string) error {
		if s.Token != "" {
			detail, err := s.detail(cmd, args[0])
			if err == nil {
				return s.Print(cmd, detail, func(w io.Writer) { writeRegistration(w, detail) })
			} else if !errors.Is(err, model.ErrForbidden) && !errors.Is(err, model.ErrUnauthorized) {
				return err
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "Showing what anyone may see: %v\n", err)
		}
		status, err := get[model.SourceStatus](cmd.Context(), &s.Client, sourceAPI(args[0]), nil)
		if err != nil {
			return err
		}
		return s.Print(cmd, status, func(w io.Writer) {
			row(w, "Name:", status.Name)
			row(w, "URL:", cmp.Or(status.URL, "on the hub's machine"))
			writeSourceState(w, status)
			writeSourceProblems(w, status.Problems)
		})
	})
}

func (s sources) detail(cmd *cobra.Command, name string) (*model.RegistrationDetail, error) {
	return get[model.RegistrationDetail](cmd.Context(), &s.Client, sourceAPI(name, "registration"), nil)
}

func (s sources) sync() *cobra.Command {
	cmd := subcommand("sync NAME", "Sync a source now", nil)
	wait := cmd.Flags().Duration("wait", 0, "wait for the outcome, and fail unless it is ok; --wait=1m sets the patience")
	cmd.Flags().Lookup("wait").NoOptDefVal = "10m"
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *wait == 0 {
			return s.act(cmd, http.MethodPost, sourceAPI(args[0], "sync"), nil, "A sync of %s is queued.", args[0])
		}
		if err := s.Do(cmd.Context(), http.MethodPost, sourceAPI(args[0], "sync"), nil, nil); err != nil {
			return err
		}
		return s.awaitSync(cmd, args[0], time.Now().Add(*wait))
	}
	return cmd
}

func (s sources) awaitSync(cmd *cobra.Command, name string, deadline time.Time) error {
	for {
		detail, err := s.detail(cmd, name)
		if err != nil {
			return err
		}
		status := detail.Status
		switch {
		case status == nil:
			return fmt.Errorf("the sync is queued; hubd source show %s tells what becomes of the claim", name)
		case status.State != model.StatePending && status.State != model.StateSyncing:
			err := s.Print(cmd, status, func(w io.Writer) {
				writeSourceState(w, status)
				writeSourceProblems(w, status.Problems)
			})
			if err == nil && status.State != model.StateOK {
				err = fmt.Errorf("the sync of %s ended as %s", name, status.State)
			}
			return err
		case time.Now().After(deadline):
			return fmt.Errorf("the sync of %s has not ended yet, and goes on", name)
		}
		time.Sleep(waitStep)
	}
}

func (s sources) edit() *cobra.Command {
	cmd := subcommand("edit NAME", "Change a source's settings; an empty value clears one", nil)
	settings := settingsFlags(cmd.Flags())
	address := cmd.Flags().String("url", "", "the source's new `URL`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		body := settings()
		if cmd.Flags().Changed("url") {
			body["url"] = *address
		}
		if len(body) == 0 {
			return errors.New("give a setting to change; --help lists them")
		}
		return s.act(cmd, http.MethodPatch, sourceAPI(args[0]), body, "The settings of %s are saved.", args[0])
	}
	return cmd
}

func (s sources) confirm() *cobra.Command {
	return subcommand("confirm NAME", "Withdraw the releases whose removal is held", func(cmd *cobra.Command, args []string) error {
		return s.act(cmd, http.MethodPost, sourceAPI(args[0], "confirm"), nil, "The removal is confirmed, and a sync of %s is queued.", args[0])
	})
}

func (s sources) rotate() *cobra.Command {
	cmd := subcommand("rotate NAME token|webhook-secret|proof", "Replace one of a source's secrets; the old one stops working", nil)
	chosen := cmd.Flags().Bool("stdin", false, "read the new webhook secret from standard input, instead of getting a random one")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		body := map[string]string{}
		if *chosen {
			value, err := io.ReadAll(cmd.InOrStdin())
			if body["value"] = strings.TrimSpace(string(value)); err != nil || body["value"] == "" {
				return cmp.Or(err, errors.New("standard input holds no secret"))
			}
		}
		return s.printGrant(cmd, sourceAPI(args[0], "rotate", url.PathEscape(args[1])), body)
	}
	return cmd
}

func (s sources) deprecate() *cobra.Command {
	return subcommand("deprecate NAME NOTICE", "Put a notice on all of a source's packages", func(cmd *cobra.Command, args []string) error {
		if strings.TrimSpace(args[1]) == "" {
			return errors.New("the notice is empty: say why, or what to use instead")
		}
		return s.act(cmd, http.MethodPut, sourceAPI(args[0], "deprecation"), map[string]string{"notice": args[1]}, "%s is deprecated.", args[0])
	})
}

func (s sources) undeprecate() *cobra.Command {
	return subcommand("undeprecate NAME", "Take that notice off again", func(cmd *cobra.Command, args []string) error {
		return s.act(cmd, http.MethodPut, sourceAPI(args[0], "deprecation"), map[string]string{"notice": ""}, "%s is not deprecated.", args[0])
	})
}

func (s sources) remove() *cobra.Command {
	return subcommand("remove NAME", "Unlist a source, and void its secrets", func(cmd *cobra.Command, args []string) error {
		return s.act(cmd, http.MethodDelete, sourceAPI(args[0]), nil, "%s is removed.", args[0])
	})
}
