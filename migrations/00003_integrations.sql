-- +goose Up
-- Each OCI image that has been served, so that its digest keeps working. A
-- bundle's has a version, a package's catalog has none, and a source's catalog
-- has no package either.
CREATE TABLE images (
    -- A hash of all that the image was made from.
    key           text COLLATE "C" NOT NULL,
    digest        text COLLATE "C" NOT NULL,
    source_id     bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    package_id    bigint REFERENCES packages ON DELETE CASCADE,
    version       text,
    -- Those of its manifest, configuration and layer.
    digests       text[] NOT NULL,
    -- A catalog is made of one file for each package. A takedown deletes that
    -- package's, and with it every catalog that showed what was taken down.
    part_packages bigint[] NOT NULL,
    part_digests  text[] NOT NULL,
    summary       bytea NOT NULL,
    content       bytea NOT NULL,
    PRIMARY KEY (key, digest),
    FOREIGN KEY (package_id, version) REFERENCES releases ON DELETE CASCADE
);
CREATE INDEX ON images (package_id, version);
CREATE INDEX ON images USING gin (digests);
