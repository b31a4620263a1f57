package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"example.com/hubd/internal/access"
	"example.com/hubd/internal/hub"
	"example.com/hubd/internal/store"
)

func tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Make, list and revoke a private hub's read tokens",
		Long:  "Make, list and revoke a private hub's read tokens. These commands work on the\ndatabase, beside a running server.",
	}
	cmd.AddCommand(createTokenCommand(), listTokensCommand(), revokeTokenCommand())
	return cmd
}

// onStore has cmd run work on the hub that its flags name.
func onStore(cmd *cobra.Command, work func(s *store.Store, args []string) error) *cobra.Command {
	config := storageFlags(cmd, zerolog.WarnLevel)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return hub.WithStore(cmd.Context(), *config, func(s *store.Store) error { return work(s, args) })
	}
	return cmd
}

func createTokenCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "create NAME", Short: "Make a read token, and print it once", Args: cobra.ExactArgs(1)}
	lifetime := cmd.Flags().Duration("lifetime", 0, "how long it lasts, such as 2160h (default: until it is revoked)")
	return onStore(cmd, func(s *store.Store, args []string) error {
		if *lifetime < 0 {
			return errors.New("--lifetime cannot be negative")
		}
		secret, err := access.NewToken(cmd.Context(), s, args[0], store.Holder{}, *lifetime)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), secret)
		return err
	})
}

func listTokensCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the tokens and the sessions", Args: cobra.NoArgs}
	return onStore(cmd, func(s *store.Store, _ []string) error {
		passes, err := s.Passes(cmd.Context())
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ID\tNAME\tHOLDER\tCREATED\tEXPIRES")
		for _, p := range passes {
			expires := "never"
			if p.Expires != nil {
				expires = p.Expires.UTC().Format(time.RFC3339)
			}
			fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\n", p.ID, cmp.Or(p.Name, "(session)"), cmp.Or(p.Person, "(host)"), p.Created.UTC().Format(time.RFC3339), expires)
		}
		return table.Flush()
	})
}

func revokeTokenCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "revoke ID...", Short: "Revoke tokens or sessions", Args: cobra.MinimumNArgs(1)}
	return onStore(cmd, func(s *store.Store, args []string) (failures error) {
		for _, arg := range args {
			id, err := strconv.ParseInt(arg, 10, 64)
			if err != nil {
				err = fmt.Errorf("%q is not an id from hubd token list", arg)
			} else if err = s.RevokePass(cmd.Context(), id); err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Revoked %d.\n", id)
			}
			failures = errors.Join(failures, err)
		}
		return failures
	})
}
