package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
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
	var raw strings.Builder
	text(&raw)
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, inert(raw.String())); err != nil {
		return err
	}
	return table.Flush()
}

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
	fmt.Fprintln(w, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
}

func texts[T ~string](values []T) []string {
	list := make([]string, len(values))
	for i, value := range values {
		list[i] = string(value)
	}
	return list
}
