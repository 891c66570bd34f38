#!/bin/sh
# The daily routine of one model: docs/guides/watch-production.md. Run it in the model's folder, as often as you like.
#
#   fhat.toml          the model's name, its threshold and its limits
#   calibrator.json    optional: from `fhat calibrate --save`
#   scores/DAY.csv     from your scoring job. DAY is such as 2026-01-31, or 2026-01-31T14:00:00Z
#   to-label/DAY.csv   written here: the items to label
#   labelled/DAY.csv   the same file, filled in, whenever it is ready
#
# FHAT_URL names the service, and FHAT_AUDIT_LABELS the labels a day per category. Exits as `fhat trend` does: with 1 on an
# alarm, and with 3 if it cannot vouch for the model, as before the first labels. If a day's files could not be used, the
# other days go on, and it exits with 2 unless there is an alarm.
set -eu
mkdir -p sent to-label labelled records
if [ -f calibrator.json ]; then calibrator="--calibrator calibrator.json"; else calibrator=""; fi
service=${FHAT_URL:+--url $FHAT_URL}
status=0
trend=0

complain() {
    echo "$1" >&2
    status=2
}

# A day's record replaces its last one, so corrected labels take the place of the wrong ones.
send() {
    rm -f records/new
    fhat estimate "$@" $calibrator $service --time "$day" --record records/new --quiet >/dev/null &&
        mv records/new "records/$day.jsonl"
}

# sent/ keeps each day's scores and plan for when its labels come. Delete old days from it as you do from scores/.
for scores in scores/*.csv; do
    [ -f "$scores" ] || continue
    day=$(basename "$scores" .csv)
    if [ ! -f "to-label/$day.csv" ] && [ ! -f "sent/$day.json" ]; then
        cp "$scores" "sent/$day.csv"
        send "sent/$day.csv" && fhat plan "sent/$day.csv" $calibrator --stopping fixed --quiet >/dev/null \
            --budget "${FHAT_AUDIT_LABELS:-10}" --save "sent/$day.json" --work-list "to-label/$day.csv" || status=2
    elif [ -f "sent/$day.csv" ] && ! cmp -s "$scores" "sent/$day.csv"; then
        complain "$scores changed after it was sent. Move the new rows to a file named for a later time."
    fi
done

for labels in labelled/*; do
    day=$(basename "$labels" .csv)
    if [ ! -f "$labels" ] || cmp -s "$labels" "records/$day.labels"; then
        continue
    elif [ ! -f "sent/$day.json" ]; then
        complain "$labels is not used, since sent/ has no such day. Name it as its list in to-label/."
    else
        # At a stage of its own, so that an old batch does not pass for the newest on the dashboard.
        send "sent/$day.csv" --plan "sent/$day.json" --labels "$labels" --stage audit &&
            cp "$labels" "records/$day.labels" || status=2
    fi
done

set -- records/*.jsonl
if [ -f "$1" ]; then
    # While records come, their own times stand for the present, so that past days can be replayed. Otherwise the clock does.
    present=""
    if [ -z "$(find records -name '*.jsonl' -mtime -1)" ]; then present="--as-of $(date -u +%Y-%m-%dT%H:%M:%SZ)"; fi
    fhat trend "$@" $service $present --stage production --report trend.html || trend=$?
    case $trend in
        0) ;;
        3) [ "$status" -ne 0 ] || status=3 ;;  # A file that could not be used is the likelier cause.
        *) status=$trend ;;
    esac
else
    complain "There are no records yet. Put a day's scores in scores/, as 2026-01-31.csv."
fi
exit "$status"
