-- Publishers' text is kept in json and bytea columns, since text and jsonb
-- refuse a NUL. Columns named content hold zstd.

-- +goose Up
CREATE TABLE hub (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- Each visible change raises the generation last, and holds this row until
    -- it commits, so generations become visible in order.
    generation bigint NOT NULL DEFAULT 1,
    -- A reader from before this generation must load everything again.
    reload_at  bigint NOT NULL DEFAULT 1,
    relist     boolean NOT NULL DEFAULT false,
    rules      json NOT NULL DEFAULT '{}'
);
INSERT INTO hub DEFAULT VALUES;

CREATE TABLE sources (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name          text NOT NULL UNIQUE,
    former_names  text[] NOT NULL DEFAULT '{}',
    config        json NOT NULL,
    curated       boolean NOT NULL,
    listed        boolean NOT NULL DEFAULT true,
    polled        boolean NOT NULL DEFAULT true,
    -- Set while ownership is proved; equal for the sources of one owner.
    owner         text NOT NULL DEFAULT '',
    generation    bigint NOT NULL DEFAULT 0,

    -- A source stays due until a sync of it ends, so none is lost with a worker.
    due_at        timestamptz NOT NULL DEFAULT now(),
    requested     boolean NOT NULL DEFAULT false,
    answered_at   timestamptz, -- when the last requested sync started
    syncing       boolean NOT NULL DEFAULT false,
    -- The next sync must list the source even if it has not changed.
    stale         boolean NOT NULL DEFAULT false,
    confirmed     text NOT NULL DEFAULT '',
    last_sync     timestamptz,
    last_success  timestamptz,
    kind          text NOT NULL DEFAULT '',
    outcome       text NOT NULL DEFAULT 'pending',
    problems      json NOT NULL DEFAULT '[]',
    problem_count integer NOT NULL DEFAULT 0,
    failure       json,
    memory        json NOT NULL DEFAULT '{}'
) WITH (fillfactor = 50);

CREATE TABLE items (
    source_id bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    key       text COLLATE "C" NOT NULL,
    stamp     text NOT NULL,
    retry     boolean NOT NULL,
    -- What the item yielded when it was last read; empty for nothing.
    method    text NOT NULL,
    name      text NOT NULL,
    version   text NOT NULL,
    digest    text NOT NULL,
    problems  json,
    PRIMARY KEY (source_id, key)
);

CREATE TABLE packages (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    source_id   bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    method      text NOT NULL,
    name        text NOT NULL,
    generation  bigint NOT NULL DEFAULT 0,
    declaration json NOT NULL,
    evidence    json NOT NULL,
    problems    json,
    bytes       bigint NOT NULL DEFAULT 0,
    latest      text NOT NULL,
    profile     json NOT NULL,
    content     bytea NOT NULL,
    UNIQUE (source_id, method, name)
);
CREATE INDEX ON packages (generation);

CREATE TABLE releases (
    package_id bigint NOT NULL REFERENCES packages ON DELETE CASCADE,
    version    text NOT NULL,
    item_key   text NOT NULL,
    revision   integer NOT NULL,
    -- Why it is withdrawn; empty while it is offered.
    withdrawn  text NOT NULL,
    facts      json NOT NULL,
    PRIMARY KEY (package_id, version)
);

CREATE TABLE revisions (
    package_id bigint NOT NULL,
    version    text NOT NULL,
    number     integer NOT NULL,
    digest     text NOT NULL,
    seen_at    timestamptz NOT NULL,
    -- Hashes of the images, kinds and digests that a look-up finds it by.
    keys       bigint[] NOT NULL,
    content    bytea NOT NULL,
    PRIMARY KEY (package_id, version, number),
    FOREIGN KEY (package_id, version) REFERENCES releases ON DELETE CASCADE
);
CREATE INDEX ON revisions USING gin (keys);

CREATE TABLE files (
    digest  text COLLATE "C" PRIMARY KEY,
    content bytea NOT NULL
);

-- Compressed already, so Postgres need not try.
ALTER TABLE packages ALTER content SET STORAGE EXTERNAL;
ALTER TABLE revisions ALTER content SET STORAGE EXTERNAL;
ALTER TABLE files ALTER content SET STORAGE EXTERNAL;

CREATE TABLE package_files (
    digest     text COLLATE "C" NOT NULL REFERENCES files,
    package_id bigint NOT NULL REFERENCES packages ON DELETE CASCADE,
    PRIMARY KEY (digest, package_id)
);

-- Apart from packages, so that listing them does not wait for a sync's locks.
CREATE TABLE listings (
    package_id bigint PRIMARY KEY REFERENCES packages ON DELETE CASCADE,
    slug       text NOT NULL,
    own_slug   text NOT NULL,
    reason     json NOT NULL,
    generation bigint NOT NULL
);
CREATE INDEX ON listings (generation);

CREATE TABLE takedowns (
    source  text NOT NULL,
    method  text NOT NULL,
    name    text NOT NULL,
    version text NOT NULL, -- empty for the whole package
    by_file boolean NOT NULL,
    PRIMARY KEY (source, method, name, version)
);

CREATE TABLE events (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at         timestamptz NOT NULL DEFAULT now(),
    type       text NOT NULL,
    source_id  bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    package_id bigint,
    version    text,
    message    json,
    FOREIGN KEY (package_id, version) REFERENCES releases ON DELETE CASCADE
);
CREATE INDEX ON events (package_id, version);

CREATE TABLE verdicts (
    pair    text COLLATE "C" PRIMARY KEY,
    verdict text NOT NULL
);
