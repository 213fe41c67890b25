-- +goose Up
-- Whether a model without a price says what its replies cost. A priced request is not in it.
CREATE INDEX unpriced_requests ON requests (account, model, basis) WHERE price = '';
