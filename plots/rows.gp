# Columns: 1 series, 2 the value, 3 its row, 4 and 5 the ends of its bar or whisker, 6 whether it is ringed.
height = above + 22.0 * rows + below
longest_label = 0
longest_note = 0
do for [i = 1:rows] {
    longest_label = at_least(heading[i] ? 0 : strlen(label[i]), longest_label)
    longest_note = at_least(strlen(note[i]), longest_note)
}
left = (26 + letter * longest_label) / width
right = 1 - (26 + letter * longest_note) / width
set lmargin at screen left
set rmargin at screen right
set yrange [rows + 0.5:0.5]
unset ytics
set border 1
set grid xtics linestyle 100
if (x_rule) { set arrow from first x_rule, graph 0 to first x_rule, graph 1 nohead linestyle 101 }
do for [i = 1:rows] {
    if (heading[i]) {
        set object rectangle from screen 6 / width, first i - 0.42 to screen 1 - 6 / width, first i + 0.42 \
            front fillcolor rgb '#f0f2f4' fillstyle solid noborder noclip
        set label label[i] at screen 10 / width, first i left front
    } else {
        set label label[i] at screen left - 10 / width, first i right
        set label note[i] at screen 1 - 10 / width, first i right
        if (!bars) { set arrow from graph 0, first i to graph 1, first i nohead back linestyle 100 }
    }
}
x(n) = at_least(column(n), x_least)

draw = bars ? "plot \
    for [i = 1:series] data skip 1 using (of(i, $4)):3:4:5:($3 - 0.34):($3 + 0.34) \
        with boxxyerror linestyle i fillstyle solid border rgb 'white'" : "plot \
    for [i = 1:series] data skip 1 using (of(i, x(4))):3:(x(5) - x(4)):(0) with vectors nohead linestyle i, \
    for [i = 1:series] data skip 1 using (of(i, x(2))):3 with points linestyle i pointsize 0.9, \
    for [i = 1:series] data skip 1 using ($6 > 0 ? of(i, x(2)) : NaN):3 with points linestyle i pointtype 6 pointsize 1.9"
