-- +goose Up
-- What lets someone read a private hub: a browser's session, or a read token.
CREATE TABLE passes (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    hash       bytea NOT NULL UNIQUE, -- of the secret, which is not kept
    session    boolean NOT NULL,
    name       text NOT NULL,
    -- Who signed in, and the rule that let them. Empty for the host's tokens.
    subject    text NOT NULL,
    person     text NOT NULL,
    rule       text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz
);
CREATE INDEX ON passes (subject);
