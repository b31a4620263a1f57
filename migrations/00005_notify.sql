-- +goose Up
CREATE TABLE subscriptions (
    name       text PRIMARY KEY,
    config     json NOT NULL,
    -- Events up to this one are queued for delivery, or older than the subscription.
    last_event bigint NOT NULL
);
