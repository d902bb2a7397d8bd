//! Groups the rows of a CSV file by one column, adds up another, and ranks the groups by that total.

use gpu::runtime::Device;
use ranking::Group;
use std::{collections::HashMap, io::Read};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Two columns of a file.
pub struct Table {
    /// In the order in which they first occur.
    pub names: Vec<String>,
    pub rows: Vec<Group>,
}

impl Table {
    /// The file's first line names the columns.
    pub fn read(file: impl Read, name_column: &str, value_column: &str) -> Result<Self> {
        let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(file);
        let header = Vec::from_iter(reader.headers()?.iter().map(String::from));
        let find = |column: &str| {
            let position = header.iter().position(|title| title == column);
            position.ok_or_else(|| format!("there is no column `{column}`, only {header:?}"))
        };
        let (name_column, value_column) = (find(name_column)?, find(value_column)?);
        let (mut table, mut numbers) =
            (Self { names: Vec::new(), rows: Vec::new() }, HashMap::new());
        for (index, record) in reader.into_records().enumerate() {
            let row = u32::try_from(index + 2).map_err(|_| "the file has 2^32 rows or more")?;
            let record = record?;
            // Spreadsheets end a file with such rows.
            if record.iter().all(str::is_empty) {
                continue;
            }
            let (name, value) = (&record[name_column], &record[value_column]);
            let total = value.parse().ok().filter(|it: &f64| it.is_finite());
            let total = total.ok_or_else(|| format!("row {row}: `{value}` is not a number"))?;
            let name = *numbers.entry(name.to_owned()).or_insert_with(|| {
                table.names.push(name.into());
                table.names.len() as u32 - 1
            });
            table.rows.push(Group { total, name, rows: 1 });
        }
        Ok(table)
    }

    /// Each group with its rank, from the greatest total down. Nothing but lengths leaves the device on the way.
    pub fn rank(&self, device: &Device) -> Result<Vec<(u32, Group)>> {
        let (steps, rows) = (gpu::Ranking::load(device)?, device.upload(&self.rows)?);
        let rows = steps.by_name(&rows)?;
        let groups = steps.merged(&rows)?;
        let groups = steps.by_total(&groups)?;
        Ok(steps.ranks(&groups)?.to_vec()?.into_iter().zip(groups.to_vec()?).collect())
    }
}
