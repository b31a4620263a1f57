package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/hubd/internal/model"
)

// localUploadPack serves a local repository, whoever owns it: the host has named it.
const localUploadPack = "git -c safe.directory='*' upload-pack"

// settings keep git from doing more than it is asked, and bound its memory.
var settings = [][2]string{
	{"core.hooksPath", os.DevNull},
	{"core.deltaBaseCacheLimit", "32m"},
	{"core.packedGitWindowSize", "4m"},
	{"core.packedGitLimit", "16m"},
	{"core.bigFileThreshold", "32m"},
	{"core.logAllRefUpdates", "false"},
	{"core.fsync", "none"}, // a damaged clone is made again
	{"pack.threads", "2"},
	{"gc.auto", "0"},
	{"maintenance.auto", "false"},
	{"http.followRedirects", "false"},
	{"http.postBuffer", "64m"},
	{"fetch.recurseSubmodules", "false"},
	{"fetch.unpackLimit", "1"}, // packs alone, so that their sizes are the clone's
	{"remote.origin.promisor", "true"},
}

// A program runs git with no configuration but the hub's.
type program struct {
	gitDir, originURL string
	extra             [][2]string // settings
	// hidden holds the texts that must not reach a problem, since those are public.
	hidden []string
}

func (p program) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = "/" // away from any repository that the hub was started in
	// Unlike a kill, this lets git remove its locks and stop its own children.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	protocol := "file"
	if strings.HasPrefix(p.originURL, "http:") {
		protocol = "http"
	}
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "LC_ALL=C",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1",
		"GIT_ALLOW_PROTOCOL=" + protocol,
		"GIT_ALLOC_LIMIT=512m", // a few bytes of delta can claim to be an object of any size
	}
	if p.gitDir == "" {
		return cmd
	}
	// The environment, unlike the command line, is hidden from other users.
	config := slices.Concat(settings, p.extra, [][2]string{{"remote.origin.url", p.originURL}})
	cmd.Env = append(cmd.Env, "GIT_DIR="+p.gitDir, fmt.Sprint("GIT_CONFIG_COUNT=", len(config)))
	for i, setting := range config {
		cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, setting[1]))
	}
	return cmd
}

// output runs git to its end. The error is a [model.Problem].
func (p program) output(ctx context.Context, input []string, args ...string) ([]byte, error) {
	var output bytes.Buffer
	err := p.run(ctx, input, &output, args...)
	return output.Bytes(), err
}

func (p program) run(ctx context.Context, input []string, output io.Writer, args ...string) error {
	var complaint tail
	cmd := p.command(ctx, args...)
	cmd.Stdout, cmd.Stderr = output, &complaint
	if input != nil {
		cmd.Stdin = strings.NewReader(strings.Join(input, "\n") + "\n")
	}
	err := cmd.Run()
	switch {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return model.Problemf(model.CodeInternal, "", "the hub's machine has no git program").WithFix("install git 2.32 or later there").AsTransient()
	}
	text := fmt.Sprintf("%s (%v)", complaint, err)
	for _, secret := range p.hidden {
		text = strings.ReplaceAll(text, secret, "…")
	}
	return model.Problemf(model.CodeUnreachable, "", "git %s failed: %s", args[0], model.OneLine(text, 400)).AsTransient()
}

// A tail keeps the last lines that are written to it: a server can make git print without end.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const keep = 2048
	if *t = append(*t, p...); len(*t) > keep {
		_, *t, _ = bytes.Cut((*t)[len(*t)-keep:], []byte("\n"))
	}
	return len(p), nil
}
