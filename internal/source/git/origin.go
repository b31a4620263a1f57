package git

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/tree"
)

const (
	headRef      = "HEAD"
	branchPrefix = "refs/heads/"
	tagPrefix    = "refs/tags/"

	uploadPack = "git-upload-pack"
	infoRefs   = "/info/refs"

	// directMark starts the stamp of a direct origin.
	directMark = "direct:"
)

var (
	objectID  = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	errNotGit = model.Problemf(model.CodeInvalidSource, "", "the server does not answer as a git repository does").
			WithFix("use the address that git clone takes; the old \"dumb\" HTTP protocol is not read").AsTransient()
)

// An origin is the repository that a source names, as it is now.
type origin struct {
	// address is where it answered, after any redirects; for a local one, its file:// address.
	address string
	client  *fetch.Client // nil for a local one
	refs    map[string]string
	// filters is true where it can send commits without their files.
	filters bool
	sha256  bool
	// direct is true where listRefs works at the source's own address, unprepared.
	direct bool
}

// contact asks for the refs. Over HTTP it starts no process, since most polls end here.
func contact(ctx context.Context, env *source.Env) (*origin, error) {
	if env.Source.Local() {
		o := &origin{refs: map[string]string{}}
		return o, o.askLocal(ctx, env.Source)
	}
	o, err := remote(env)
	if err != nil {
		return nil, err
	}
	return o, o.askRemote(ctx, env.Limits.File)
}

func remote(env *source.Env) (*origin, error) {
	u, err := url.Parse(env.Source.URL)
	if err != nil || !model.IsWebURL(env.Source.URL) {
		return nil, model.Problemf(model.CodeInvalidSource, fetch.Redact(env.Source.URL), "a git repository is read over http or https").
			WithFix("use its https address, with auth if it is private")
	}
	u.RawQuery, u.Fragment = "", ""
	o := &origin{address: strings.TrimRight(u.String(), "/"), client: env.Client, refs: map[string]string{}}
	// Git hosts take a token as the password of any user, and not as a bearer token.
	if c := env.Client.Credentials(); c.Token != "" && c.Username == "" {
		o.client = env.Client.As(u, fetch.Credentials{Username: "x-access-token", Token: c.Token})
	}
	return o, nil
}

func (o *origin) askLocal(ctx context.Context, src model.Source) error {
	dir, err := tree.LocalPath(src)
	if err != nil {
		return err
	}
	o.address = (&url.URL{Scheme: "file", Path: dir}).String()
	output, err := program{hidden: []string{dir}}.output(ctx, nil, "ls-remote", "--upload-pack="+localUploadPack, "--", o.address)
	for line := range strings.Lines(string(output)) {
		o.addRef(line)
	}
	return err
}

func version2() http.Header {
	return http.Header{"Git-Protocol": {"version=2"}, "User-Agent": {"git/2 (hubd)"}}
}

func (o *origin) askRemote(ctx context.Context, limit int64) error {
	written := o.address
	resp, err := o.client.Get(ctx, written+infoRefs+"?service="+uploadPack, version2(), limit)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if !strings.HasPrefix(resp.Header.Get("Content-Type"), "application/x-"+uploadPack) {
		return errNotGit
	}
	final := *resp.Request.URL
	final.RawQuery = ""
	o.address = strings.TrimSuffix(final.String(), infoRefs)
	lines, err := readPackets(resp.Body, written)
	if err != nil {
		return err
	}
	for _, line := range lines {
		ref, _, _ := strings.Cut(line, "\x00")
		o.addRef(ref)
		// Before version 2, a server that leaves files out need not send them later.
		o.filters = o.filters || strings.HasPrefix(line, "fetch=") && strings.Contains(line, "filter")
		o.sha256 = o.sha256 || strings.Contains(line, "object-format=sha256")
	}
	if !slices.Contains(lines, "version 2") {
		return nil
	}
	o.direct = o.address == written && !o.sha256
	return o.listRefs(ctx, limit)
}

// listRefs asks as version 2 of the protocol does, which spares both sides the
// refs of every pull request.
func (o *origin) listRefs(ctx context.Context, limit int64) error {
	var body bytes.Buffer
	packets := pktline.NewEncoder(&body)
	command := []string{"command=ls-refs\n"}
	if o.sha256 {
		command = append(command, "object-format=sha256\n")
	}
	// Short lines into a buffer cannot fail.
	_ = packets.EncodeString(command...)
	body.WriteString("0001")
	_ = packets.EncodeString("ref-prefix "+headRef+"\n", "ref-prefix "+branchPrefix+"\n", "ref-prefix "+tagPrefix+"\n", pktline.FlushString)

	header := version2()
	header.Set("Content-Type", "application/x-"+uploadPack+"-request")
	resp, err := o.send(ctx, http.MethodPost, "/"+uploadPack, header, body.Bytes())
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	lines, err := readPackets(http.MaxBytesReader(nil, resp.Body, limit), o.address)
	for _, line := range lines {
		o.addRef(line)
	}
	return err
}

// send returns a 200 response, or a [model.Problem].
func (o *origin) send(ctx context.Context, method, suffix string, header http.Header, body []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, o.address+suffix, bytes.NewReader(body))
	if err != nil {
		return nil, fetch.Explain(err, o.address)
	}
	req.Header = header
	resp, err := o.client.HTTP().Do(req)
	if err != nil {
		return nil, fetch.Explain(err, o.address)
	}
	if resp.StatusCode != http.StatusOK {
		_ = resp.Body.Close()
		return nil, fetch.ExplainStatus(resp.StatusCode, o.address)
	}
	return resp, nil
}

// readPackets returns the lines of a reply. One that does not end in a flush
// was cut short, and would make tags seem deleted.
func readPackets(reply io.Reader, address string) ([]string, error) {
	data, err := io.ReadAll(reply)
	if err != nil {
		return nil, fetch.Explain(err, address)
	}
	var lines []string
	flushed := false
	scanner := pktline.NewScanner(bytes.NewReader(data))
	for scanner.Scan() {
		if flushed = len(scanner.Bytes()) == 0; !flushed {
			lines = append(lines, strings.TrimSuffix(string(scanner.Bytes()), "\n"))
		}
	}
	if err := scanner.Err(); err != nil || !flushed || !bytes.HasSuffix(data, pktline.FlushPkt) {
		return nil, model.Problemf(model.CodeUnreachable, fetch.Redact(address), "the list of branches and tags is cut short or malformed").AsTransient()
	}
	return lines, nil
}

// addRef takes in a line that gives an object's ID and a ref's name, and no other.
func (o *origin) addRef(line string) {
	fields := strings.Fields(line)
	if len(fields) < 2 || !objectID.MatchString(fields[0]) {
		return
	}
	id, name := fields[0], fields[1]
	isBranchOrTag := strings.HasPrefix(name, branchPrefix) || strings.HasPrefix(name, tagPrefix)
	if name == headRef || isBranchOrTag && plumbing.ReferenceName(name).Validate() == nil {
		o.refs[name], o.sha256 = id, len(id) > 40
	}
}

// resolve returns the full name of the branch, tag or commit that a source asks for.
func (o *origin) resolve(ref string) (string, error) {
	if objectID.MatchString(ref) {
		o.refs[ref] = ref
	}
	var branches []string
	for _, name := range slices.Sorted(maps.Keys(o.refs)) {
		if branch, ok := strings.CutPrefix(name, branchPrefix); ok && len(branches) < 20 {
			branches = append(branches, branch)
		}
	}
	candidates := []string{ref, branchPrefix + ref, tagPrefix + ref}
	if ref == "" {
		// A bare repository's HEAD often names a branch that was never pushed.
		candidates = []string{headRef, branchPrefix + "main", branchPrefix + "master"}
	}
	for _, name := range candidates {
		if o.refs[name] != "" {
			return name, nil
		}
	}
	switch {
	case len(branches) == 0:
		return "", model.Problemf(model.CodeNothingFound, "", "the repository has no commit").AsTransient()
	case ref == "":
		return "", model.Problemf(model.CodeNotFound, "", "the repository has no default branch").WithFix("set ref to one of: %s", strings.Join(branches, ", "))
	}
	return "", model.Problemf(model.CodeNotFound, "", "the repository has no branch or tag %q", ref).WithFix("%s", yamldoc.Suggest(ref, branches))
}

// tags returns the names of the origin's tags, sorted.
func (o *origin) tags() []string {
	var names []string
	for _, ref := range slices.Sorted(maps.Keys(o.refs)) {
		if name, ok := strings.CutPrefix(ref, tagPrefix); ok {
			names = append(names, name)
		}
	}
	return names
}

// stamp changes with head and with any tag.
func (o *origin) stamp(head string) string {
	parts := []string{o.refs[head]}
	for _, tag := range o.tags() {
		parts = append(parts, tag, o.refs[tagPrefix+tag])
	}
	if o.direct {
		return directMark + source.Stamp(parts...)
	}
	return source.Stamp(parts...)
}
