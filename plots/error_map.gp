# Each element's error as a share of what is allowed: blue within it, and yellow to red beyond.
set terminal pngcairo noenhanced size 820, (rows > 1 ? 640 : 240) font 'sans,11'
set output stem.'.png'
set datafile separator ','
set title 'Errors in '.name
set xlabel (rows > 1 ? 'column' : 'element')
if (rows > 1) { set ylabel 'row' } else { unset ytics }
if (columns < 12) { set xtics 1 }
if (rows > 1 && rows < 12) { set ytics 1 }
set xrange [-0.5:columns - 0.5]
set yrange [rows - 0.5:-0.5]
set tics out nomirror
set cblabel 'error / allowed'
set cbrange [-2:4]
set cbtics ('0.01' -2, '1' 0, '100' 2, '10000+' 4)
set palette defined (-2 '#f7fbff', 0 '#9ecae1', 0 '#fec44f', 2 '#d55e00', 4 '#67000d')
set style fill solid noborder
plot stem.'.csv' skip 1 \
    using 2:1:($2 - 0.5):($2 + $4 - 0.5):($1 - 0.5):($1 + $3 - 0.5):(log10($5 > 0.01 ? $5 : 0.01)) \
    with boxxyerror fillcolor palette notitle
