//! Dense arrays, as NumPy and MATLAB hold them, and their reading as a stack of matrices.

use blockshift_network::Side;

use crate::collector::Collector;
use crate::error::{ErrorKind, ReadError, Result};
use crate::labels::{Names, numbered};
use crate::{ReadOptions, limits};

/// The numbers of an array. Other types widen to one of these without loss.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// Bytes and truth values.
    U8(Vec<u8>),
    /// Single precision.
    F32(Vec<f32>),
    /// Double precision.
    F64(Vec<f64>),
}

impl Values {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::U8(values) => values.len(),
            Self::F32(values) => values.len(),
            Self::F64(values) => values.len(),
        }
    }

    /// A value in its shortest spelling.
    pub(crate) fn label(&self, index: usize) -> String {
        match self {
            Self::F32(values) => values[index].to_string(),
            _ => self.get(index).to_string(),
        }
    }

    pub(crate) fn into_f64(self) -> Vec<f64> {
        match self {
            Self::U8(values) => values.into_iter().map(f64::from).collect(),
            Self::F32(values) => values.into_iter().map(f64::from).collect(),
            Self::F64(values) => values,
        }
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> f64 {
        match self {
            Self::U8(values) => values[index].into(),
            Self::F32(values) => values[index].into(),
            Self::F64(values) => values[index],
        }
    }
}

/// A dense array of numbers.
#[derive(Debug, Clone, PartialEq)]
pub struct Array {
    pub(crate) shape: Vec<usize>,
    pub(crate) strides: Vec<usize>,
    pub(crate) values: Values,
}

impl Array {
    /// An array whose last index changes fastest, as in NumPy.
    pub fn new(shape: &[usize], values: Values) -> Result<Self> {
        let reversed: Vec<usize> = shape.iter().rev().copied().collect();
        Self::column_major(&reversed, values).map(Self::transposed)
    }

    /// The same numbers with the axes reversed.
    pub(crate) fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self
    }

    /// Whether the last index changes fastest.
    pub(crate) fn is_row_major(&self) -> bool {
        self.strides.is_sorted_by(|a, b| a >= b)
    }

    /// The numbers of a list or a table, row by row.
    pub(crate) fn into_rows(self) -> Vec<f64> {
        match self.shape[..] {
            [rows, columns] if !self.is_row_major() => (0..rows)
                .flat_map(|i| (0..columns).map(move |j| i + j * rows))
                .map(|at| self.values.get(at))
                .collect(),
            _ => self.values.into_f64(),
        }
    }

    /// An array whose first index changes fastest, as in MATLAB and R.
    pub fn column_major(shape: &[usize], values: Values) -> Result<Self> {
        if limits::CELLS.product(shape)? != values.len() {
            return Err(ReadError::damaged(format!(
                "an array of shape {shape:?} holds {} numbers",
                values.len()
            )));
        }
        let strides = (0..shape.len()).map(|axis| shape[..axis].iter().product()).collect();
        Ok(Self { shape: shape.to_vec(), strides, values })
    }

    pub(crate) fn is_column_major(&self) -> bool {
        self.strides.first() < self.strides.last()
    }

    /// "9 × 9 × 99".
    pub(crate) fn size(&self) -> String {
        self.shape.iter().map(usize::to_string).collect::<Vec<_>>().join(" × ")
    }

    /// Whether it could be a square matrix, or a stack of them.
    pub(crate) fn is_networks(&self) -> bool {
        match self.shape[..] {
            [rows, columns] => rows == columns && rows > 1,
            [first, middle, last] => (first == middle || middle == last) && middle > 1,
            _ => false,
        }
    }

    /// Finds the time axis. In a cube it is the one whose matrices are symmetric, or else the usual one.
    pub(crate) fn stack(
        &self,
        usually_last: bool,
        options: &ReadOptions,
        into: &mut Collector,
    ) -> Result<Stack<'_>> {
        if options.bipartite {
            return self.incidences(usually_last != options.transpose);
        }
        if !self.is_networks() {
            let hint = "give an n × n, T × n × n or n × n × T array, or `samples` for measurements";
            return Err(ErrorKind::Malformed
                .error(format!("an array of {} does not hold square matrices", self.size()), hint));
        }
        let n = self.shape[1];
        let stack = |length, strides| Stack { values: &self.values, length, nodes: n, columns: n, strides };
        let plain = |stack| {
            let refusal = || {
                ErrorKind::Options
                    .error("`transpose` does nothing where the axis of time is plain", "drop `transpose`")
            };
            if options.transpose { Err(refusal()) } else { Ok(stack) }
        };
        let (&[a, b, c], &[front, _, back]) = (&self.strides[..], &self.shape[..]) else {
            return plain(stack(1, [0, self.strides[0], self.strides[1]]));
        };
        let (first, last) = (stack(front, [a, b, c]), stack(back, [c, a, b]));
        if front != back {
            return plain(if front == first.nodes { last } else { first });
        }
        let symmetric = [&first, &last].map(Stack::is_symmetric);
        if symmetric[0] != symmetric[1] {
            return plain(if symmetric[1] { last } else { first });
        }
        let is_last = usually_last != options.transpose;
        if symmetric == [false, false] {
            let end = if is_last { "last" } else { "first" };
            into.account.note(format!(
                "The array is a cube; time was taken as its {end} axis, and `transpose` switches that."
            ));
        }
        Ok(if is_last { last } else { first })
    }

    /// Matrices of any shape, with one set of nodes in rows and the other in columns.
    fn incidences(&self, time_is_last: bool) -> Result<Stack<'_>> {
        let ([length, nodes, columns], strides) = match (&self.shape[..], &self.strides[..]) {
            (&[n, m], &[a, b]) => ([1, n, m], [0, a, b]),
            (&[n, m, t], &[a, b, c]) if time_is_last => ([t, n, m], [c, a, b]),
            (&[t, n, m], &[a, b, c]) => ([t, n, m], [a, b, c]),
            _ => {
                let found = format!("an array of {} does not hold matrices", self.size());
                return Err(ErrorKind::Malformed.error(found, "give an n × m or T × n × m array"));
            }
        };
        Ok(Stack { values: &self.values, length, nodes, columns, strides })
    }
}

/// An array seen as matrices, which are square unless the network is bipartite.
pub(crate) struct Stack<'a> {
    values: &'a Values,
    pub length: usize,
    pub nodes: usize,
    columns: usize,
    /// Of time, rows and columns.
    strides: [usize; 3],
}

impl Stack<'_> {
    /// One matrix, row by row.
    pub fn matrix(&self, time: usize) -> Vec<f32> {
        let [by_time, by_row, by_column] = self.strides;
        let mut cells = Vec::with_capacity(self.nodes * self.columns);
        for start in (0..self.nodes).map(|row| time * by_time + row * by_row) {
            match (self.values, by_column) {
                (Values::U8(values), 1) => {
                    cells.extend(values[start..][..self.columns].iter().map(|&x| f32::from(x)))
                }
                (values, _) => cells
                    .extend((0..self.columns).map(|column| values.get(start + column * by_column) as f32)),
            }
        }
        cells
    }

    fn is_symmetric(&self) -> bool {
        let n = self.nodes;
        let differ = |a: f32, b: f32| (a - b).abs() > 1e-5 * a.abs().max(b.abs());
        (0..self.length)
            .map(|time| self.matrix(time))
            .all(|cells| (0..n).all(|i| (0..i).all(|j| !differ(cells[i * n + j], cells[j * n + i]))))
    }

    /// Records every matrix at its time. The names of two sets are those of the rows and then of the columns.
    pub fn collect(&self, names: &Names, into: &mut Collector) -> Result<()> {
        let (rows, columns) = if into.nodes.is_bipartite {
            let mut rows = names.nodes(self.nodes + self.columns)?;
            let columns = rows.split_off(self.nodes);
            let columns = if names.nodes.is_some() { columns } else { numbered(self.columns) };
            (into.declare(Side::Source, &rows)?, Some(into.declare(Side::Target, &columns)?))
        } else {
            (into.declare_all(names, self.nodes)?, None)
        };
        for (time, label) in names.times(self.length)?.iter().enumerate() {
            into.network(label)?;
            match &columns {
                Some(columns) => into.push_incidence(&rows, columns, &self.matrix(time))?,
                None => into.push_matrix(&rows, self.matrix(time))?,
            }
        }
        Ok(())
    }
}
