package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/hubd/internal/hub"
)

// version is set by scripts/dist.sh. Other builds go by what Go recorded.
var version string

func accessFlags(flags *pflag.FlagSet, serving *hub.ServeConfig) {
	access, oidc := &serving.Access, &serving.Access.OIDC
	flags.BoolVar(&access.TokensOnly, "private", false, "answer only those with a read token; --oidc-issuer implies it")
	flags.StringVar(&oidc.Issuer, "oidc-issuer", "", "`URL` of the OpenID Connect provider that people sign in with")
	flags.StringVar(&oidc.ClientID, "oidc-client-id", "", "the hub's client `id` at the provider")
	flags.StringVar(&oidc.ClientSecret, "oidc-client-secret", "", "the client's `secret`; best set as HUBD_OIDC_CLIENT_SECRET")
	flags.StringSliceVar(&oidc.Allow, "oidc-allow", nil, "`rule` for who may sign in: CLAIM=VALUE, email=*@DOMAIN or anyone; may be repeated")
	flags.StringSliceVar(&oidc.Scopes, "oidc-scopes", []string{"email", "profile"}, "`scopes` to ask for, besides openid")
	flags.StringVar(&oidc.CAFile, "oidc-ca-file", "", "certificate `file` of the provider's own authority")
	flags.DurationVar(&oidc.SessionLifetime, "session-lifetime", 12*time.Hour, "how long a sign-in lasts")
	flags.DurationVar(&oidc.TokenLifetime, "personal-token-lifetime", 30*24*time.Hour, "how long the tokens last that people make for themselves; 0 forbids them")
}

func hostCommands() []*cobra.Command {
	return []*cobra.Command{tokenCommand(), backupCommand(), restoreCommand(), versionCommand()}
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print hubd's version", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			build, _ := debug.ReadBuildInfo() // every build of a module has it
			fmt.Fprintf(cmd.OutOrStdout(), "hubd %s (%s, %s/%s)\n", cmp.Or(version, build.Main.Version), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}
