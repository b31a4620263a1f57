package pgserver

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const oldestVersion = 14

// usualPlaces are where Debian, Red Hat, Alpine, Homebrew and Postgres.app put
// servers that are not on PATH.
var usualPlaces = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/usr/libexec/postgresql*",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
}

var versionBanner = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// dataVersion is the major version that made a data folder, or 0 if there is none yet.
func dataVersion(data string) (int, error) {
	if _, err := os.Stat(data); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	text, err := os.ReadFile(filepath.Join(data, "PG_VERSION"))
	if err != nil {
		return 0, fmt.Errorf("%s is not a database; restore it from a backup, or move it away to start empty: %w", data, err)
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || major <= 0 {
		return 0, fmt.Errorf("%s names no Postgres version; restore it from a backup, or move it away to start empty", data)
	}
	return major, nil
}

// findPrograms returns the folder of a Postgres of the given major version, or
// of any recent one if that is 0.
func findPrograms(ctx context.Context, binDir string, major int) (string, error) {
	var others []string
	for _, dir := range candidates(binDir) {
		found, err := programVersion(ctx, dir)
		switch {
		case err != nil && binDir != "":
			return "", fmt.Errorf("%s does not hold Postgres's initdb and postgres programs: %w", binDir, err)
		case err != nil:
			continue
		case found == major, major == 0 && found >= oldestVersion:
			return filepath.Abs(dir)
		}
		others = append(others, fmt.Sprintf("%d in %s", found, dir))
	}
	have := "none"
	if len(others) > 0 {
		have = strings.Join(others, ", ")
	}
	if major == 0 {
		return "", fmt.Errorf("hubd needs Postgres %d or later (found: %s); install it with `%s`, or give --database-url",
			oldestVersion, have, installCommand())
	}
	return "", fmt.Errorf("the data was written by Postgres %d (found: %s) and is left untouched; "+
		"install Postgres %[1]d and name its programs with --postgres-bin; to leave that version, "+
		"run hubd backup with it, and then hubd restore into a new --data-dir", major, have)
}

// candidates lists the folders to try, best first.
func candidates(binDir string) []string {
	if binDir != "" {
		return []string{binDir}
	}
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
	for _, pattern := range usualPlaces {
		matches, _ := filepath.Glob(pattern) // fails only on a malformed pattern
		slices.Reverse(matches)
		dirs = append(dirs, matches...)
	}
	return dirs
}

func programVersion(ctx context.Context, dir string) (int, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return 0, err
	}
	if _, err := exec.LookPath(filepath.Join(dir, "initdb")); err != nil {
		return 0, err
	}
	banner, err := exec.CommandContext(ctx, filepath.Join(dir, "postgres"), "--version").Output()
	if err != nil {
		return 0, err
	}
	match := versionBanner.FindSubmatch(banner)
	if match == nil {
		return 0, fmt.Errorf("postgres --version printed %q", banner)
	}
	return strconv.Atoi(string(match[1]))
}

func installCommand() string {
	for _, command := range []string{"apt-get install postgresql", "dnf install postgresql-server postgresql-contrib", "apk add postgresql postgresql-contrib"} {
		manager, _, _ := strings.Cut(command, " ")
		if _, err := exec.LookPath(manager); err != nil {
			continue
		}
		if os.Geteuid() != 0 {
			return "sudo " + command
		}
		return command
	}
	return "brew install postgresql@17"
}
