#include "compare/worker/peer/orders.h"

#define RECORD call_order
SCHEMA(FIELD(where, 0), FIELD(output_poison, 0), FIELD(guard_poison, 0), FIELD(zeroed, 0), FIELD(late, 0),
       FIELD(unjudged, 0));
#undef RECORD

#define RECORD call_report
SCHEMA(PART(failure, refusal, 0), FIELD(faulted, 0), FIELD(bad_address, 0), FIELD(in_launch, 0),
       FIELD(changed_later, 0), FIELD(placements, 0), PART(finding, finding, POINTER),
       PART(timing, timing, POINTER));
#undef RECORD

#define RECORD timing_order
SCHEMA(FIELD(seed, 0), FIELD(warm, 0), FIELD(unaltered, 0), FIELD(joint, 0));
#undef RECORD

#define RECORD stream_order
SCHEMA(FIELD(which, 0));
#undef RECORD

#define RECORD stream_report
SCHEMA(FIELD(gpus, 0), FIELD(seconds, 0), FIELD(repeated_inputs, 0));
#undef RECORD

#define RECORD push_order
SCHEMA(FIELD(mode, 0), FIELD(fresh, 0), PART(inputs, timing_order, 0));
#undef RECORD

DEFINE_EXCHANGE(open, FOR_RUNNER, subject, call_report);
DEFINE_EXCHANGE(call, FOR_RUNNER, call_order, call_report);
DEFINE_EXCHANGE(soak, FOR_RUNNER, nothing, call_report);
DEFINE_EXCHANGE(time, FOR_RUNNER, timing_order, call_report);
DEFINE_EXCHANGE(kept_inputs, FOR_RUNNER, stream_order, nothing);
DEFINE_EXCHANGE(kept_outputs, FOR_RUNNER, stream_order, nothing);
DEFINE_EXCHANGE(close, FOR_RUNNER, nothing, call_report);
DEFINE_EXCHANGE(open_lanes, FOR_RUNNER, stream_request, stream_report);
DEFINE_EXCHANGE(load_items, FOR_RUNNER, stream_order, nothing);
DEFINE_EXCHANGE(push_items, FOR_RUNNER, push_order, stream_report);
DEFINE_EXCHANGE(fetch_item, FOR_RUNNER, stream_order, nothing);
DEFINE_EXCHANGE(keep_item, FOR_RUNNER, stream_order, nothing);
DEFINE_EXCHANGE(redo_item, FOR_RUNNER, stream_order, nothing);
DEFINE_EXCHANGE(time_phases, FOR_RUNNER, push_order, stream_result);
DEFINE_EXCHANGE(close_lanes, FOR_RUNNER, nothing, nothing);
