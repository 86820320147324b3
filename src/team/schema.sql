-- The team store, version 1. `telos team init` runs this, and may run it again.
SET LOCAL client_min_messages = warning;
CREATE SCHEMA IF NOT EXISTS telos;

-- A machine's name is that of its role.
CREATE TABLE IF NOT EXISTS telos.machines (
    machine text PRIMARY KEY,
    public_key text NOT NULL UNIQUE
);

-- Consecutive lines of one ledger, byte for byte. Each segment ends with a signature line.
CREATE TABLE IF NOT EXISTS telos.segments (
    machine text NOT NULL DEFAULT current_user REFERENCES telos.machines,
    session text NOT NULL,
    first_seq bigint NOT NULL,
    last_seq bigint NOT NULL CHECK (last_seq >= first_seq),
    earliest timestamptz NOT NULL,
    latest timestamptz NOT NULL,
    end_offset bigint NOT NULL,
    head_seal text NOT NULL,
    lines text COMPRESSION lz4 NOT NULL,
    PRIMARY KEY (machine, session, first_seq)
);
CREATE INDEX IF NOT EXISTS segments_by_time ON telos.segments (latest);

-- A push found that the machine's ledger no longer holds what it had pushed.
CREATE TABLE IF NOT EXISTS telos.divergences (
    machine text NOT NULL DEFAULT current_user REFERENCES telos.machines,
    session text NOT NULL,
    PRIMARY KEY (machine, session)
);

CREATE OR REPLACE VIEW telos.receipts WITH (security_invoker) AS
SELECT machine, session, earliest, latest, replace(line, '\u0000', '')::jsonb AS receipt
FROM telos.segments, string_to_table(lines, E'\n') AS line
WHERE line LIKE '{"schema":"telos.receipt/v1"%';

DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY['telos_machine', 'telos_auditor'] LOOP
        IF to_regrole(name) IS NULL THEN
            EXECUTE format('CREATE ROLE %I', name);
        END IF;
    END LOOP;
    FOREACH name IN ARRAY ARRAY['machines', 'segments', 'divergences'] LOOP
        EXECUTE format('ALTER TABLE telos.%1$I ENABLE ROW LEVEL SECURITY;
            DROP POLICY IF EXISTS own ON telos.%1$I;
            CREATE POLICY own ON telos.%1$I TO telos_machine USING (machine = current_user);
            DROP POLICY IF EXISTS everything ON telos.%1$I;
            CREATE POLICY everything ON telos.%1$I FOR SELECT TO telos_auditor USING (true)', name);
    END LOOP;
END $$;

GRANT USAGE ON SCHEMA telos TO telos_machine, telos_auditor;
GRANT SELECT ON ALL TABLES IN SCHEMA telos TO telos_machine, telos_auditor;
GRANT INSERT ON telos.segments, telos.divergences TO telos_machine;
