// Package cli holds the commands that are clients of a hub's API.
package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

// Commands returns the client commands, for the root command to add.
func Commands() []*cobra.Command {
	return []*cobra.Command{
		searchCommand(),
		showCommand(),
		installCommand(),
		diffCommand(),
		statusCommand(),
	}
}

// A Format is the value of --output.
type Format string

// The formats.
const (
	FormatText Format = "text"
	FormatJSON Format = "json"
)

func (f *Format) String() string { return string(*f) }

// Type names the value in the help text.
func (f *Format) Type() string { return "format" }

// Set accepts the name of a format.
func (f *Format) Set(name string) error {
	if Format(name) != FormatText && Format(name) != FormatJSON {
		return errors.New("use text or json")
	}
	*f = Format(name)
	return nil
}

// Flags are what every client command takes.
type Flags struct {
	Client
	Output Format
}

// AddFlags gives cmd, and the commands below it, --hub, --token and --output.
func AddFlags(cmd *cobra.Command) *Flags {
	f := &Flags{Output: FormatText}
	flags := cmd.PersistentFlags()
	flags.StringVar(&f.Hub, "hub", DefaultHub, "the hub's base `URL`")
	flags.StringVar(&f.Token, "token", "", "a read token, a source's or the host's")
	flags.VarP(&f.Output, "output", "o", "text or json")
	completeFlag(cmd, "output", oneOf(FormatText, FormatJSON))
	return f
}
