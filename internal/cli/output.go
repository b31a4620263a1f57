package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf16"

	"github.com/spf13/cobra"

	"example.com/hubd/internal/model"
)

// Print writes value as JSON if that was asked for, and else what text writes,
// with its tab-separated cells aligned. Either way, nothing reaches the
// terminal that it would act on.
func (f *Flags) Print(cmd *cobra.Command, value any, text func(w io.Writer)) error {
	if f.Output == FormatJSON {
		return printJSON(cmd.OutOrStdout(), value)
	}
	var raw, aligned strings.Builder
	text(&raw)
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, inert(raw.String())); err != nil {
		return err
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := io.WriteString(cmd.OutOrStdout(), trailingSpace.ReplaceAllString(aligned.String(), ""))
	return err
}

// trailingSpace is left by empty last cells, without which the rows around would not align.
var trailingSpace = regexp.MustCompile(`(?m) +$`)

func printJSON(w io.Writer, value any) error {
	var data, escaped strings.Builder
	encoder := json.NewEncoder(&data)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, r := range data.String() {
		if !isActive(r) {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	_, err := io.WriteString(w, escaped.String())
	return err
}

// isActive is true of characters that steer a terminal, or reorder what it shows.
func isActive(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

func inert(text string) string {
	return strings.Map(func(r rune) rune {
		if isActive(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// line returns a publisher's text as one harmless line.
func line(text string) string { return inert(model.OneLine(text, math.MaxInt)) }

// row writes one line of a table. No cell can add a line or a column.
func row(w io.Writer, cells ...string) {
	for i, cell := range cells {
		cells[i] = line(cell)
	}
	fmt.Fprintln(w, strings.Join(cells, "\t"))
}

func texts[T ~string](values []T) []string {
	list := make([]string, len(values))
	for i, value := range values {
		list[i] = string(value)
	}
	return list
}
