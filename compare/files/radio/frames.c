#include "compare/files/radio/frames.h"

#include <string.h>

enum { TBF_ADP = 1, TBF_NDP = 4, TBX = 8 }; /* a frame's ID; NDP may set ADP's bit too */
enum { TBF_HEADER = 24, TBX_HEADER = LONGEST_HEADER, PACKET_HEADER = 16 };
enum { TBF_CHANNELS = 12, TBF_USUAL_STANDS = 256, PACKET_STANDS = 16 };
/* Far above any real frame, so that a damaged header can't ask for much memory. */
enum { LARGEST_PAYLOAD = 1 << 20 };
/* In the year 2715. Differences of time tags then can't overflow. */
static const uint64_t latest_ticks = (uint64_t)1 << 62;

const uint8_t sync_word[SYNC_BYTES] = {0xDE, 0xC0, 0xDE, 0x5C};

static uint64_t big_endian(const uint8_t *bytes, int count)
{
    uint64_t value = 0;
    while (count--)
        value = value << 8 | *bytes++;
    return value;
}

size_t parse_frame(const uint8_t *bytes, size_t available, frame *f)
{
    if (available < TBF_HEADER || memcmp(bytes, sync_word, SYNC_BYTES) != 0)
        return 0;
    int id = bytes[4];
    bool tbx = id == TBX;
    if (tbx ? available < TBX_HEADER : id != TBF_ADP && (id & ~TBF_ADP) != TBF_NDP)
        return 0;
    uint64_t first = big_endian(bytes + 12, tbx ? 4 : 2), ticks = big_endian(bytes + (tbx ? 20 : 16), 8);
    int stands = (int)big_endian(bytes + (tbx ? 16 : 14), 2);
    frame_format format = {.header_bytes = tbx ? TBX_HEADER : TBF_HEADER,
                           .sample_ticks = id == TBF_ADP ? ADP_TICKS : NDP_TICKS,
                           .stands = stands || tbx ? stands : TBF_USUAL_STANDS,
                           .channels = tbx ? (int)big_endian(bytes + 18, 2) : TBF_CHANNELS,
                           .boards = 1};
    size_t payload = payload_bytes(format);
    if (!payload || payload > LARGEST_PAYLOAD || first + format.channels > LWA_CHANNELS ||
        ticks >= latest_ticks)
        return 0;
    *f = (frame){format, (int)first, 0, (int64_t)ticks, bytes + format.header_bytes};
    return format.header_bytes + payload;
}

/* The header is a byte each for the board (from 1), tuning, channels, subbands, subband and boards, then two
 * for the first channel, and eight that count samples. It has no sync word, so its length must vouch for it.
 */
bool parse_packet(const uint8_t *bytes, size_t length, frame *f)
{
    if (length <= PACKET_HEADER)
        return false;
    frame_format format = {PACKET_HEADER, ADP_TICKS, PACKET_STANDS, .channels = bytes[2], .boards = bytes[5]};
    int board = bytes[0] - 1, first = (int)big_endian(bytes + 6, 2);
    uint64_t sequence = big_endian(bytes + 8, 8);
    if (length != PACKET_HEADER + payload_bytes(format) || board < 0 || board >= format.boards ||
        first + format.channels > LWA_CHANNELS || sequence >= latest_ticks / ADP_TICKS)
        return false;
    *f = (frame){format, first, board, (int64_t)sequence * ADP_TICKS, bytes + PACKET_HEADER};
    return true;
}
