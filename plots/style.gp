# What every chart shares. Lengths are in pixels of the SVG.
width = 540.0
letter = 7.0
data = './'.stem.'.csv'
set datafile separator ','
of(i, value) = column(1) == i ? value : NaN
at_least(value, least) = value < least ? least : value

# Okabe and Ito's colours, which stay apart under each kind of colour blindness. Each has a symbol too, which is
# hollow where several runs overlay.
array inks[8] = [0x555555, 0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x000000]
array shapes[8] = [5, 7, 9, 13, 11, 15, 3, 2]
ink(i) = inks[colour[i] % 8 + 1]
shape(i) = bars ? 5 : shapes[colour[i] % 8 + 1] - (dash[i] > 0 && colour[i] % 8 < 6)
do for [i = 1:series] {
    set style line i linecolor rgb ink(i) linewidth 1.8 pointtype shape(i) pointsize 0.75
    if (dash[i]) { set style line i dashtype 2 + (dash[i] - 1) % 4 }
}

set border 3 linecolor rgb '#888888'
set tics nomirror out scale 0.5, 0 textcolor rgb '#333333'
set xtics offset 0, 0.35
set ytics offset 0.5, 0
set style line 100 linecolor rgb '#e4e4e4' linewidth 1
set style line 101 linecolor rgb '#222222' linewidth 1 dashtype 2

longest = 0
do for [i = 1:series] { longest = at_least(strlen(name[i]), longest) }
key_columns = at_least(int((width - 20) / (letter * longest + 50)), 1)
key_rows = show_key ? (series + key_columns - 1) / key_columns : 0
above = 42 + 15 * subtitle_lines
below = 36 + (x_label eq '' ? 0 : 18) + 18 * key_rows
unset key
