package main

import (
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/hub"
	"example.com/hubd/internal/model"
)

// storageFlags adds the flags that say where the hub's data is.
func storageFlags(cmd *cobra.Command, level zerolog.Level) *hub.Config {
	config := &hub.Config{Log: newLogger().Level(level), Policy: fetch.Policy{Limits: model.DefaultLimits()}}
	flags := cmd.Flags()
	flags.StringVar(&config.DataDir, "data-dir", "hubd-data", "`folder` for the hub's own Postgres and its clones")
	flags.StringVar(&config.DatabaseURL, "database-url", "", "`URL` of an outside Postgres, to use instead of the hub's own")
	flags.StringVar(&config.PostgresBin, "postgres-bin", "", "`folder` of the Postgres programs, if they are not found")
	flags.Func("log-level", "debug, info, warn or error (default "+level.String()+")", func(text string) error {
		level, err := zerolog.ParseLevel(text)
		config.Log = config.Log.Level(level)
		return err
	})
	return config
}

// sourceFlags adds the flags that say what the hub reads, and within which limits.
func sourceFlags(flags *pflag.FlagSet, config *hub.Config) {
	policy, limits := &config.Policy, &config.Policy.Limits
	policy.Proxy = http.ProxyFromEnvironment
	flags.StringVar(&config.SourcesFile, "sources", "", "`file` of the curated sources; without it the stored ones stay")
	flags.BoolVar(&policy.Offline, "offline", false, "reach only files and loopback, and resolve no name")
	flags.Var((*rangesValue)(&policy.AllowNet), "allow-net", "private range that anyone's URLs may reach; may be repeated")
	flags.StringVar(&policy.GitHubToken, "github-token", "", "`token` for GitHub's API, which raises its rate limit; best set as HUBD_GITHUB_TOKEN")
	flags.DurationVar(&policy.Stall, "stall-timeout", time.Minute, "how long an upstream may take to answer, or to send each 32 KiB")

	flags.Var((*sizeValue)(&limits.Index), "max-index", "largest Helm index or catalog")
	flags.Var((*sizeValue)(&limits.File), "max-file", "largest single file")
	flags.Var((*sizeValue)(&limits.Archive), "max-archive", "largest archive, packed")
	flags.Var((*sizeValue)(&limits.Unpacked), "max-unpacked", "largest archive, unpacked")
	flags.Var((*sizeValue)(&limits.Icon), "max-icon", "largest icon")
	flags.DurationVar(&limits.RenderTime, "max-render-time", limits.RenderTime, "time for rendering one chart")
	flags.Var((*sizeValue)(&limits.RenderMemory), "max-render-memory", "memory for rendering one chart")
	flags.IntVar(&limits.Redirects, "max-redirects", limits.Redirects, "redirects to follow")
	flags.Var((*sizeValue)(&limits.SourceBytes), "max-source-size", "quota of a registered source")
	flags.IntVar(&limits.SourceReleases, "max-source-releases", limits.SourceReleases, "releases of a registered source")
	flags.DurationVar(&limits.SourceTime, "max-source-time", limits.SourceTime, "time for one sync of a registered source")
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// newLogger writes for people on a terminal, and JSON anywhere else.
func newLogger() zerolog.Logger {
	if isTerminal(os.Stderr) {
		return zerolog.New(zerolog.ConsoleWriter{Out: os.Stderr, TimeFormat: time.TimeOnly}).With().Timestamp().Logger()
	}
	return zerolog.New(os.Stderr).With().Timestamp().Logger()
}

type sizeValue int64

func (s *sizeValue) Type() string   { return "size" }
func (s *sizeValue) String() string { return fetch.Size(int64(*s)) }

func (s *sizeValue) Set(text string) error {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes == 0 || bytes > 1<<60 {
		return fmt.Errorf("%q is not a size such as 64MiB", text)
	}
	*s = sizeValue(bytes)
	return nil
}

type rangesValue []netip.Prefix

func (r *rangesValue) Type() string { return "CIDR" }

func (r *rangesValue) String() string { return strings.Trim(fmt.Sprint(*r), "[]") }

func (r *rangesValue) Set(text string) error {
	for cidr := range strings.SplitSeq(text, ",") {
		prefix, err := netip.ParsePrefix(strings.TrimSpace(cidr))
		if err != nil {
			return fmt.Errorf("%q is not a range such as 10.1.0.0/16", cidr)
		}
		*r = append(*r, prefix)
	}
	return nil
}
