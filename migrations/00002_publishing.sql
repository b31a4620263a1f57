-- +goose Up
ALTER TABLE sources
    -- Not hashed, since a signature can only be checked with the key itself.
    ADD webhook_secret text NOT NULL DEFAULT '',
    -- The owner's notice, for all of the source's packages.
    ADD deprecation    text NOT NULL DEFAULT '';

-- A row for each source that is not curated.
CREATE TABLE registrations (
    source_id   bigint PRIMARY KEY REFERENCES sources ON DELETE CASCADE,
    -- The URL in one spelling, and the part of what it serves that is read.
    address     text NOT NULL,
    part        text NOT NULL,
    standing    text NOT NULL, -- waiting, approved or removed
    since       timestamptz NOT NULL,
    token_hash  bytea UNIQUE,
    proof       text NOT NULL,
    -- Outlasts the proof, or whoever buys a domain could remove it and take over.
    ever_proved boolean NOT NULL,
    cache_bytes bigint NOT NULL DEFAULT 0
);
CREATE INDEX ON registrations USING hash (address);

CREATE TABLE claims (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    source_id      bigint NOT NULL REFERENCES registrations ON DELETE CASCADE,
    made           timestamptz NOT NULL DEFAULT now(),
    token_hash     bytea NOT NULL UNIQUE,
    webhook_secret text NOT NULL,
    proof          text NOT NULL,
    proved         boolean NOT NULL DEFAULT false
);
CREATE INDEX ON claims (source_id);

CREATE TABLE blocks (
    address text PRIMARY KEY,
    reason  text NOT NULL,
    since   timestamptz NOT NULL DEFAULT now(),
    -- The names of sources that were taken down, which nobody else may have.
    names   text[] NOT NULL
);

-- A block covers what lies below its address; that of a host, any port and subdomain too.
CREATE FUNCTION covers(block text, address text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN starts_with(address || '/', block || '/')
    OR starts_with(reverse('.' || substring(address FROM '^[^/:]*')), reverse('.' || block));

CREATE TABLE syncs (
    id        bigint GENERATED ALWAYS AS IDENTITY,
    source_id bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    idle      boolean NOT NULL,
    report    json NOT NULL,
    PRIMARY KEY (source_id, id)
);

-- It outlives the sources that it tells of.
CREATE TABLE audit (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at        timestamptz NOT NULL DEFAULT now(),
    actor     text NOT NULL,
    client    text NOT NULL,
    action    text NOT NULL,
    source_id bigint NOT NULL,
    source    text NOT NULL,
    detail    text NOT NULL
);
CREATE INDEX ON audit (source_id, id);

CREATE UNLOGGED TABLE allowances (
    key  text PRIMARY KEY,
    ends timestamptz NOT NULL,
    used integer NOT NULL
);
