package cli

import (
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"example.com/hubd/internal/model"
)

func (s sources) registrations() *cobra.Command {
	return subcommand("registrations", "List the registered sources, with what waits for the host", func(cmd *cobra.Command, _ []string) error {
		all, err := everything[model.Registration](cmd, &s.Client, "/registrations")
		if err != nil {
			return err
		}
		return s.Print(cmd, all, func(w io.Writer) {
			row(w, "NAME", "STANDING", "TRUST", "PACKAGES", "SIZE", "URL", "PATH")
			for _, r := range all {
				row(w, r.Name, string(r.Standing), trustOf(model.SourceInfo{Verified: r.Verified}), fmt.Sprint(r.Packages),
					humanize.IBytes(uint64(r.Bytes)), r.Settings.URL, r.Settings.Path)
			}
			for _, r := range all {
				for _, claim := range r.Claims {
					fmt.Fprintf(w, "\nClaim %d on %s, made %s, is proved with %s.\n", claim.ID, r.Name, moment(claim.Made), claim.Proof)
				}
			}
		})
	})
}

func (s sources) approve() *cobra.Command {
	return subcommand("approve NAME", "Let the hub read and list a source that waits", func(cmd *cobra.Command, args []string) error {
		return s.act(cmd, http.MethodPost, sourceAPI(args[0], "approve"), nil, "%s is approved, and its first sync is queued.", args[0])
	})
}

func (s sources) grant() *cobra.Command {
	return subcommand("grant NAME CLAIM", "Hand a source over to a proved claim", func(cmd *cobra.Command, args []string) error {
		return s.act(cmd, http.MethodPost, sourceAPI(args[0], "claims", url.PathEscape(args[1]), "grant"), nil, "%s is handed over to claim %s.", args[0], args[1])
	})
}

func (s sources) deny() *cobra.Command {
	return subcommand("deny NAME CLAIM", "Turn a proved claim down", func(cmd *cobra.Command, args []string) error {
		return s.act(cmd, http.MethodDelete, sourceAPI(args[0], "claims", url.PathEscape(args[1])), nil, "Claim %s on %s is denied.", args[1], args[0])
	})
}

func (s sources) block() *cobra.Command {
	cmd := subcommand("block NAME|ADDRESS", "Unlist and bar the registered sources at or below an address", nil)
	reason := cmd.Flags().String("reason", "", "`text` that publishers are shown")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var block model.Block
		if err := s.Do(cmd.Context(), http.MethodPost, model.APIPrefix+"/blocks", map[string]string{"target": args[0], "reason": *reason}, &block); err != nil {
			return err
		}
		return s.Print(cmd, block, func(w io.Writer) { row(w, block.Address+" is blocked, with all that lies below it.") })
	}
	return cmd
}

func (s sources) unblock() *cobra.Command {
	return subcommand("unblock NAME|ADDRESS", "Lift a block", func(cmd *cobra.Command, args []string) error {
		return s.act(cmd, http.MethodDelete, model.APIPrefix+"/blocks?target="+url.QueryEscape(args[0]), nil, "The block on %s is lifted.", args[0])
	})
}

func (s sources) takeDown() *cobra.Command {
	cmd := subcommand("takedown NAME|REF[@VERSION]", "Delete a source, a package or a release, and keep it out", nil)
	reason := cmd.Flags().String("reason", "", "`text` that publishers are shown")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return s.act(cmd, http.MethodPost, model.APIPrefix+"/takedowns", map[string]string{"target": args[0], "reason": *reason}, "%s is taken down.", args[0])
	}
	return cmd
}

func (s sources) restore() *cobra.Command {
	return subcommand("restore REF[@VERSION]", "Lift the takedown of a package or a release", func(cmd *cobra.Command, args []string) error {
		return s.act(cmd, http.MethodDelete, model.APIPrefix+"/takedowns?target="+url.QueryEscape(args[0]), nil, "The next sync lists %s again, if its source has it.", args[0])
	})
}

func (s sources) barred() *cobra.Command {
	return subcommand("barred", "List the blocks and the takedowns", func(cmd *cobra.Command, _ []string) error {
		blocks, err := everything[model.Block](cmd, &s.Client, "/blocks")
		if err != nil {
			return err
		}
		takedowns, err := everything[model.Takedown](cmd, &s.Client, "/takedowns")
		if err != nil {
			return err
		}
		return s.Print(cmd, map[string]any{"blocks": blocks, "takedowns": takedowns}, func(w io.Writer) {
			row(w, "TYPE", "TARGET", "REASON")
			for _, block := range blocks {
				row(w, "block", block.Address, block.Reason)
			}
			for _, takedown := range takedowns {
				row(w, "takedown", takedown.String())
			}
		})
	})
}

func (s sources) audit() *cobra.Command {
	cmd := subcommand("audit [NAME]", "Show who changed what, newest first", nil)
	limit := cmd.Flags().Int("limit", 50, "entries to show, at most 500")
	offset := cmd.Flags().Int("offset", 0, "entries to pass over")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		var log struct {
			Total int                `json:"total"`
			Items []model.AuditEntry `json:"items"`
		}
		query := url.Values{"source": names, "limit": {fmt.Sprint(*limit)}, "offset": {fmt.Sprint(*offset)}}
		if err := s.Get(cmd.Context(), model.APIPrefix+"/audit", query, &log); err != nil {
			return err
		}
		return s.Print(cmd, log, func(w io.Writer) {
			row(w, "TIME", "BY", "CLIENT", "ACTION", "SOURCE", "DETAIL")
			for _, e := range log.Items {
				row(w, moment(e.At), string(e.Actor), e.Client, e.Action, e.Source, e.Detail)
			}
			if older := log.Total - *offset - len(log.Items); older > 0 {
				fmt.Fprintf(w, "%d older entries are not shown; see --offset.\n", older)
			}
		})
	}
	return cmd
}
